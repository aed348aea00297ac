"""A recording holds all that a run depends on, as JSON. docs/recordings.md gives the format."""
