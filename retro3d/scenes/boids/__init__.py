"""The boids scene is a race of gliding, flapping birds."""
