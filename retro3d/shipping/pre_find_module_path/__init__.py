"""PyInstaller runs the hooks in a folder of this name before it looks for a module."""
