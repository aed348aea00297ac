"""Give clear errors for wrong arguments and misspelled attributes in the public API.

Checking every argument beforehand would slow each draw call. So a call is simply tried, and only
if it fails are its arguments compared with their annotations, to find the one that is wrong.
"""

import dataclasses
import inspect
import re
import reprlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from difflib import get_close_matches
from functools import cache, wraps
from numbers import Integral, Real
from os import PathLike
from types import FunctionType, NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, Unpack, cast, get_args, get_origin

from retro3d.errors import FileError, check_flag

Target = TypeVar("Target", bound=Callable[..., Any])
_TYPE_NOUNS = {
    "int": "whole number",
    "float": "number",
    "str": "string",
    "ndarray": "regular array of numbers",
    "PathLike": "path",
    "Callable": "function",
}


class AssignmentError(TypeError, AttributeError):
    """An attribute is misspelled, or can't be changed."""


def public(target: Target) -> Target:
    """Decorate a function or class so that a user's wrong argument or attribute is named.

    A class may list in `_read_only` the attributes that users must not assign.
    """
    if not isinstance(target, type):
        return cast(Target, _with_argument_errors(target))
    for name, member in list(vars(target).items()):
        if name == "__init__" or not name.startswith("_"):
            if isinstance(member, classmethod):
                setattr(target, name, classmethod(_with_argument_errors(member.__func__)))
            elif isinstance(member, FunctionType):
                setattr(target, name, _with_argument_errors(member))
    _guard_attributes(target)
    return cast(Target, target)


def raise_for_bad_argument(
    function: Callable[..., Any], error: Exception, values: Mapping[str, Any]
) -> None:
    """Raise an error that names the first argument which does not match its annotation.

    Return if there is none, or if `error` is clear already. This is for calls that are too hot
    for the `@public` wrapper, and that don't assign to their parameters:

        except Exception as error:
            raise_for_bad_argument(draw_mesh, error, locals())
            raise
    """
    arguments = list(_annotated(inspect.signature(function), values))
    if _is_clear(error, {name for name, _, _ in arguments}):
        return
    try:
        for name, value, annotation in arguments:
            check_type(name, value, annotation)
    except TypeError as mismatch:
        if isinstance(error, ValueError):  # Callers may be catching that type.
            raise ValueError(f"{mismatch} ({error})") from None
        raise


def check_type(name: str, value: Any, annotation: Any) -> None:
    """Raise TypeError if a value, or a field of it, is not what an annotation asks for."""
    if not _matches(value, annotation):
        message = f"{name} must be {_describe(annotation)}, not {reprlib.repr(value)}"
        raise TypeError(message) from None
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if field.init and hasattr(value, field.name):
                check_type(f"{name}.{field.name}", getattr(value, field.name), field.type)
    elif get_origin(annotation) is Sequence:
        for index, item in enumerate(value):
            check_type(f"{name}[{index}]", item, get_args(annotation)[0])


def _with_argument_errors(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)
    # Any value passes for true or false, so a wrong flag would never make the call fail.
    flags = [
        (index, parameter.name)
        for index, parameter in enumerate(signature.parameters.values())
        if parameter.annotation is bool
    ]

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        for index, name in flags:
            is_by_position = index < len(arguments) and name in by_position
            check_flag(name, arguments[index] if is_by_position else keywords.get(name))
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            try:
                values = signature.bind(*arguments, **keywords).arguments
            except TypeError:  # Python refused the call, and its message says why.
                values = {}
            raise_for_bad_argument(function, error, values)
            raise

    by_position = function.__code__.co_varnames[: function.__code__.co_argcount]
    return call


def _is_clear(error: Exception, names: set[str]) -> bool:
    """Return whether the error is already about a file, or begins with an argument's name."""
    first_word = re.split(r"\W", str(error))[0]
    is_named = type(error) in (TypeError, ValueError) and first_word in names
    return is_named or isinstance(error, FileError)


def _annotated(
    signature: inspect.Signature, values: Mapping[str, Any]
) -> Iterator[tuple[str, Any, Any]]:
    """Yield the name, value and annotation of each argument."""
    for name, parameter in signature.parameters.items():
        if name not in values:
            continue
        value, annotation = values[name], parameter.annotation
        if parameter.kind is parameter.VAR_POSITIONAL:
            yield from ((name, item, annotation) for item in value)
        elif get_origin(annotation) is Unpack:
            known = get_args(annotation)[0].__annotations__
            yield from ((key, item, known.get(key, Any)) for key, item in value.items())
        elif parameter.kind is parameter.VAR_KEYWORD:
            yield from ((key, item, annotation) for key, item in value.items())
        elif annotation is not parameter.empty:
            yield name, value, annotation


def _union_members(annotation: Any) -> list[Any]:
    """Flatten a union into its members, with `ndarray` in place of all those of `ArrayLike`."""
    import numpy as np
    from numpy.typing import ArrayLike

    if annotation is ArrayLike:
        return [np.ndarray]
    if get_origin(annotation) not in (Union, UnionType):
        return [annotation]
    members, array_types = get_args(annotation), get_args(ArrayLike)
    if array_types and all(each in members for each in array_types):
        return [np.ndarray, *(each for each in members if each not in array_types)]
    return [inner for member in members for inner in _union_members(member)]


def _tuple_items(annotation: Any) -> Sequence[Any]:
    """Return the item annotations of a fixed-length tuple or a NamedTuple, and () otherwise."""
    if hasattr(annotation, "_fields"):
        return list(annotation.__annotations__.values())
    items = get_args(annotation) if get_origin(annotation) is tuple else ()
    return () if ... in items else items


def _matches(value: Any, annotation: Any) -> bool:
    # Bindings are checked at start-up, and must not import NumPy.
    if type(value) is annotation is str:
        return True
    return any(_is_a(value, member) for member in _union_members(annotation))


def _is_a(value: Any, annotation: Any) -> bool:
    """Match a type as leniently as the calls do: a list or an array serves as a tuple."""
    import numpy as np

    kind = get_origin(annotation) or annotation
    is_list = isinstance(value, Sequence | Set | np.ndarray) and not isinstance(value, str)
    is_list = is_list and np.iterable(value)
    if items := _tuple_items(annotation):
        return is_list and len(value) == len(items) and all(map(_matches, value, items))
    if kind in (tuple, frozenset, Sequence):
        return is_list and all(_matches(item, get_args(annotation)[0]) for item in value)
    if kind is np.ndarray:
        try:
            return np.asarray(value).dtype.kind in "biuf"
        except ValueError:  # rows of different lengths
            return False
    if kind is PathLike:  # In a union with ArrayLike, `str` is taken for a part of that.
        return isinstance(value, str | PathLike)
    if kind is Literal:
        return isinstance(value, str)
    if kind in (int, float):
        is_number = isinstance(value, Integral if kind is int else Real)
        return is_number and not abs(value) > (sys.maxsize if isinstance(value, int) else np.inf)
    return kind in (Any, bool) or not isinstance(kind, type) or isinstance(value, kind)


def _describe(annotation: Any) -> str:
    """Describe an annotation in plain words, such as "a number or None"."""
    return " or ".join(map(_describe_one, _union_members(annotation)))


def _describe_one(annotation: Any) -> str:
    kind = get_origin(annotation) or annotation
    if items := _tuple_items(annotation):
        nouns = list(map(_noun, items))
        return f"{len(items)} {nouns[0]}s" if len(set(nouns)) == 1 else f"({', '.join(nouns)})"
    if kind in (tuple, frozenset, Sequence):
        return f"a list in which each is {_describe(get_args(annotation)[0])}"
    if kind is Literal:
        return " or ".join(map(repr, get_args(annotation)))
    return "None" if kind is NoneType else f"a {_noun(kind)}"


def _noun(annotation: Any) -> str:
    names = ((get_origin(member) or member).__name__ for member in _union_members(annotation))
    return " or ".join(_TYPE_NOUNS.get(name, name) for name in names)


@cache
def _is_ours(package: str | None) -> bool:
    return (package or "").partition(".")[0] == "retro3d"


def _guard_attributes(owner: Any) -> None:
    """Stop users from adding attributes to `owner`, though not to their own subclasses of it."""
    assign, read_only = owner.__setattr__, getattr(owner, "_read_only", ())

    def guarded(self: Any, name: str, value: Any) -> Any:
        if type(self) is not owner or _is_ours(sys._getframe(1).f_globals.get("__package__")):
            return assign(self, name, value)
        cause = "is read-only"
        if not (name in getattr(self, "__dict__", ()) or hasattr(owner, name)):
            nearest = get_close_matches(name, [n for n in dir(self) if n[0] != "_"], n=1)
            cause = "can't be assigned" + "".join(f"; did you mean {n}?" for n in nearest)
        elif name not in read_only:
            try:
                return assign(self, name, value)
            except AttributeError:
                pass
        raise AssignmentError(f"{owner.__name__}.{name} {cause}")

    owner.__setattr__ = guarded
