"""The bundled .cub maps and radar scripts."""
