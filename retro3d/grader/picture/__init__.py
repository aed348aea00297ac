"""Judging a screenshot: find the camera and the mistakes that would draw it. Needs no Numba."""
