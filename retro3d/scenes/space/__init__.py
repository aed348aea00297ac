"""The space scene is an arcade ship, a rival on its circuit, and a station."""
