"""Draws the bundled pixel art. Run `python -m tools.art` from the checkout's root."""
