"""What is drawn flat on the picture: shapes, text and sprites."""
