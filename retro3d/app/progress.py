"""The progress bar has moved to retro3d/progress.py."""

from retro3d.progress import progress_bar as progress_bar
