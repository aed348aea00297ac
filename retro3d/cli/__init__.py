"""The commands and their shared options."""
