"""Post-processing of a drawn frame: palettes, dithering, resampling and the CRT effect."""
