"""This package runs a user's own scene, from a Python object or file."""
