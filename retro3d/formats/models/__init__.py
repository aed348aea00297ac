"""3D model files. trimesh parses the geometry, and this package reads materials and textures."""
