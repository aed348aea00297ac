"""`retro3d diff`: find the camera, and the rendering faults, that would draw a screenshot.

This is analysis by synthesis, in NumPy alone. Read `diagnosis` first: `search` finds cameras,
`explanations` picks the faults, and `residual` checks that nothing is left over.
A fault is a named bug in the student's renderer, and a flat is a floor or a ceiling.
"""
