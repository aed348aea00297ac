"""A recording holds all that a run depends on, as JSON. See docs/reference/recordings.md."""
