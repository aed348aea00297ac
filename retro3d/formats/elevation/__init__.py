"""Elevation files. Each format gives a `Raster` of samples, which `reader` decodes to heights."""

#: These suffixes mark a file as elevation. Images and plain text may hold it too.
SUFFIXES = (
    *(".hgt", ".asc", ".tif", ".tiff", ".dem", ".bil", ".flt", ".xyz", ".nc"),
    *(".dt0", ".dt1", ".dt2", ".r16", ".r32", ".raw", ".npy"),
)
