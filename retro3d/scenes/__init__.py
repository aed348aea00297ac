"""A scene is a simulation and a view of it. Each folder here holds one, or what some share."""
