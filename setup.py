"""pyproject.toml can find packages or list them, but not both. Two live outside retro3d/."""

from setuptools import find_namespace_packages, find_packages, setup

data = [
    f"retro3d.{top}{inner}"
    for top in ("assets", "maps")
    for inner in ["", *(f".{name}" for name in find_namespace_packages(top))]
]
setup(packages=[*find_packages(include=["retro3d", "retro3d.*"]), *data])
