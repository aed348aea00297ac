"""What runs scenes: the loop, overlay, capture, launcher, compare and bench."""
