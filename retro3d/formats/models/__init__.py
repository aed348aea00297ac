"""Read 3D model files, with their materials and textures, into plain arrays."""
