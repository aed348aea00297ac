"""This package holds the commands and the options that they share."""
