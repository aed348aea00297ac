"""Work out which modules and files a game needs, from the names in its code.

This is tree shaking by name. It errs toward shipping too much, since two things may share a name.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from retro3d.app.precompile import WINDOW_PACKAGES
from retro3d.bundled import ASSETS, MAPS
from retro3d.kernels.cache import module_files

_PACKAGE = Path(__file__).parents[1]
_STUB = _PACKAGE / "__init__.pyi"


@cache
def _parse(path: str | Path) -> ast.Module:
    return ast.parse(Path(path).read_bytes())


def public_imports(names: set[str]) -> list[ast.ImportFrom]:
    """Return the lines of `__init__.pyi` that define any of these names."""
    lines = [line for line in _parse(_STUB).body if isinstance(line, ast.ImportFrom)]
    return [line for line in lines if any(alias.name in names for alias in line.names)]


def _pieces(module: str) -> Iterator[tuple[set[str], ast.stmt]]:
    """Split a module into statements, each with the names that code must mention to run it."""
    for statement in _parse(module_files()[module]).body:
        if isinstance(statement, ast.FunctionDef):
            yield {statement.name}, statement
        elif isinstance(statement, ast.ClassDef):
            yield from ((set(), ast.Expr(e)) for e in statement.bases + statement.decorator_list)
            for member in statement.body:
                # Any method may run, but a class method such as `Model.load` needs both names.
                if isinstance(member, ast.FunctionDef) and "classmethod" in _names(member):
                    yield {statement.name, member.name}, member
                else:
                    yield set(), member
        else:
            yield set(), statement


def _names(code: ast.AST) -> set[str]:
    """Return the variables, attributes and renamed imports that code mentions."""
    names = set()
    for node in ast.walk(code):
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name, asname=str()):
                names.add(name)
            case ast.Constant(value=str(text)):  # This may be "module:function".
                names.update(text.split(":")[1:])
    return names


def _imports(code: ast.AST) -> Iterator[str]:
    """Yield the full name of everything that code imports, whether or not it is a module."""
    for node in ast.walk(code):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Constant) and node.value in module_files():
            yield str(node.value)  # This is for `import_module`.


def needed_modules(game_names: set[str], game_imports: Iterable[str] = ()) -> set[str]:
    """Return the names of all that our code may import for a game, other libraries included.

    An import inside a function counts only if code that is needed mentions that function.
    """
    queue = [*game_imports, *(f"retro3d.{line.module}" for line in public_imports(game_names))]
    queue += [name for name in module_files() if name.startswith(WINDOW_PACKAGES)]
    needed: set[str] = set()
    waiting: list[tuple[set[str], ast.stmt]] = []
    # These are the indices of the statements that mention each name. The game's index is 0.
    mentions = {name: {0} for name in game_names}
    count = 0
    while True:
        # Take in the imported modules, with their parent packages.
        for name in queue:
            if name and name not in needed:
                needed.add(name)
                queue.append(name.rpartition(".")[0])
                waiting += _pieces(name) if name in module_files() else ()
        queue = []

        # Read the statements that can now run. One statement must mention all of their names.
        pieces, waiting = waiting, []
        for keys, statement in pieces:
            if keys and not set.intersection(*(mentions.get(key, set()) for key in keys)):
                waiting.append((keys, statement))
                continue
            count += 1
            queue += _imports(statement)
            for name in _names(statement) | keys:
                mentions.setdefault(name, set()).add(count)
        if len(waiting) == len(pieces):
            return needed


def needed_files(modules: set[str]) -> list[tuple[Path, str]]:
    """Return the data that these modules read, as each file or folder and its folder in the build.

    A module gets the entries of ASSETS that it names in a string, and all of MAPS if it uses that.
    """
    paths = set()
    for module in modules & module_files().keys() - {"retro3d.bundled"}:
        tree = _parse(module_files()[module])
        if "MAPS" in _names(tree):
            paths.add(MAPS)
        if "ASSETS" in _names(tree):
            constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
            strings = {text.split("/")[0] for text in constants if isinstance(text, str)}
            paths |= {path for path in ASSETS.iterdir() if path.name in strings}
    files = [(path, Path("retro3d", path.relative_to(ASSETS.parent))) for path in paths]

    # Data may also lie beside the code that reads it.
    for folder in {Path(module_files()[name]).parent for name in modules & module_files().keys()}:
        data = [path for path in folder.glob("*.*") if not path.suffix.startswith(".py")]
        files += [(path, Path("retro3d", path.relative_to(_PACKAGE))) for path in data]

    # pysdl2-dll also has SDL's add-ons for images, fonts and music, which we never load.
    if "sdl2dll" in modules and (spec := find_spec("sdl2dll")) and spec.origin:
        libraries = Path(spec.origin).parent.glob("dll/*SDL2[-.]*")
        files += [(path, Path("sdl2dll", "dll", path.name)) for path in libraries]
    return [
        (path, (target if path.is_dir() else target.parent).as_posix()) for path, target in files
    ]
