"""Run an air-traffic script."""
