"""The screen on which the player corrects what the map reader had to guess."""
