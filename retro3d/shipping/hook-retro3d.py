"""Tell PyInstaller what a game needs of retro3d, and cut the rest from its graph of imports."""

import ast
import re
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from PyInstaller.config import CONF

from retro3d.app.precompile import names_in
from retro3d.kernels.cache import module_files
from retro3d.shipping.contents import needed_files, needed_modules, public_imports

module_collection_mode = "pyc"  # The kernel cache hashes these files, so they can't be archived.


def hook(api: Any) -> None:
    graph = api.module_graph
    installed = metadata.packages_distributions()

    def imports_of(node: Any) -> list[str]:
        return [each.identifier for each in graph.outgoing(node) if each]

    def is_game(node: Any) -> bool:
        package = _package(node.identifier)
        is_library = package in installed or package in sys.stdlib_module_names
        imports_us = "retro3d" in map(_package, imports_of(node))
        return package != "retro3d" and node.code and (imports_us or not is_library)

    # Add the modules behind the public names that the game mentions.
    game = [node for node in graph.iter_graph() if is_game(node)]
    game_names = names_in(node.code for node in game)
    game_imports = {name for node in game for name in imports_of(node)}
    needed = needed_modules(game_names, game_imports & module_files().keys())
    for name in sorted(needed & module_files().keys()):
        graph.import_hook(name, api.node)

    # Add their data, and a list of only those public names, so that `import *` still works.
    stub = Path(CONF["workpath"], "__init__.pyi")
    stub.write_text("\n".join(map(ast.unparse, public_imports(game_names))), "utf-8")
    api.add_datas([(str(path), to) for path, to in [(stub, "retro3d"), *needed_files(needed)]])

    # Cut the imports that can't run, and our libraries' optional extras, such as SciPy.
    required = _requirements("retro3d-engine")
    ours = {p for p, owners in installed.items() if required & set(map(canonicalize_name, owners))}
    extras = installed.keys() - ours
    only_ours = ours - set(map(_package, game_imports))
    for node in list(graph.iter_graph()):
        package = _package(node.identifier)
        for name in imports_of(node):
            if package == "retro3d":
                is_unused = (name if name in module_files() else _package(name)) not in needed
            else:
                is_unused = package in only_ours and _package(name) in extras
            if is_unused:
                graph.removeReference(node, name)


def _package(module: str) -> str:
    return module.partition(".")[0]


def _requirements(distribution: str) -> set[str]:
    """Return a distribution and all that a plain install of it brings, however indirectly."""
    names = [distribution]
    for name in names:
        with suppress(metadata.PackageNotFoundError):  # It is required only on another system.
            lines = [line for line in metadata.requires(name) or () if "extra ==" not in line]
            found = {canonicalize_name(re.split(r"[^\w.-]", line)[0]) for line in lines}
            names += found.difference(names)
    return set(names)
