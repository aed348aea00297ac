"""`retro3d diff`: find the camera, and the rendering faults, that would draw a screenshot.

This is analysis by synthesis, in NumPy alone. `diagnosis` runs the search, and is the file to read
first. A fault is a named bug in the student's renderer, and a flat is a floor or a ceiling.
"""
