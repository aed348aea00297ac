"""2D drawing in screen space: shapes, text and sprites."""
