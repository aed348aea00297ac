"""Elevation files. Each format gives a `Raster` of samples, which `reader` decodes to heights."""
