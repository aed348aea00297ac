"""The screens that fill the window (a scene, a comparison, the launcher), and the main loop."""
