"""The radar scene runs an air-traffic script, with exact collisions in continuous time."""
