"""The scenes: each is a simulation and a view of it."""
