"""The model viewer is a turntable for any model file."""
