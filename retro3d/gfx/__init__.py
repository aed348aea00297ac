"""Renderers. Each draws the arrays that it is given, and knows no file format or game rule."""
