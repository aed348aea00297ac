"""Type checks for the SIMD operations. The LLVM and NumPy forms share them."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NamedTuple

LANES = 8

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/"}
OPERATORS |= {"and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
MISSING_OPERATORS = {"floordiv": "//", "mod": "%", "pow": "**"}
MISSING_OPERATORS |= {"neg": "-x", "invert": "~", "bool": "truth value"}
_INSTEAD = {
    "//": "shift with >>, or divide floats",
    "%": "mask with &",
    "**": "multiply",
    "-x": "write 0 - x",
    "~": "write x ^ -1, or mask ^ True",
    "truth value": "test any_set(mask), or choose with where()",
}
NOT_FOUR_WIDE = "gather_rows() and store_rows() need an array whose rows are 4 wide"


class LanesError(TypeError):
    """A SIMD operation was given an argument of the wrong type."""


class ValueKind(NamedTuple):
    """A ValueKind describes a value's type, whether it comes from Numba or from NumPy."""

    form: str  # lanes, scalar, array or other
    item: str  # int32, float64, bool...
    is_contiguous: bool = True
    is_writable: bool = True
    dimensions: int = 0

    @property
    def holds(self) -> str:
        """Return int, short, float or bool for lanes and scalars, and nothing for the rest."""
        if (self.form, self.item) == ("lanes", "uint16"):
            return "short"
        is_value = self.form in ("lanes", "scalar")
        return self.item.strip("u0123456789") if is_value else ""

    def __str__(self) -> str:
        if self.form == "array":
            flaws = "strided " * (not self.is_contiguous) + "read-only " * (not self.is_writable)
            return f"a {flaws}{self.dimensions}D array of {self.item}"
        if self.form == "lanes":
            return "a mask" if self.holds == "bool" else f"{self.holds} lanes"
        return f"one {self.holds}" if self.form == "scalar" else self.item


class Rule(NamedTuple):
    wanted: str
    allows: Callable[[ValueKind], bool]


def _lanes(wanted: str, *holds: str) -> Rule:
    return Rule(wanted, lambda kind: kind.form == "lanes" and kind.holds in holds)


def _lanes_or_scalar(wanted: str, *holds: str) -> Rule:
    def allows(kind: ValueKind) -> bool:
        return kind.holds in holds or kind == ValueKind("scalar", "bool")

    return Rule(wanted, allows)


def _array(*more_items: str, to_write: bool = False, dimensions: int = 1) -> Rule:
    items = (*more_items, "int32", "uint32", "float32")

    def allows(kind: ValueKind) -> bool:
        is_readable = kind.form == "array" and kind.item in items and kind.is_contiguous
        return is_readable and kind.dimensions >= dimensions and (kind.is_writable or not to_write)

    shape = "(n, 4) " * (dimensions > 1)
    listed = f"{', '.join(items[:-1])} or {items[-1]}"
    return Rule(f"a {'writable ' * to_write}C-contiguous {shape}array of {listed}", allows)


def _is_index(kind: ValueKind) -> bool:
    return kind.form == "scalar" and kind.holds == "int"


# The API annotates each parameter with one of these.
IntLanes = Annotated[Any, _lanes("int lanes", "int")]
FloatLanes = Annotated[Any, _lanes("float lanes", "float")]
ShortLanes = Annotated[Any, _lanes("short lanes", "short")]
NumberLanes = Annotated[Any, _lanes("int or float lanes", "int", "float")]
AnyLanes = Annotated[Any, _lanes("lanes", "int", "short", "float", "bool")]
Mask = Annotated[Any, _lanes("a mask, which a comparison of lanes gives", "bool")]
Ints = Annotated[Any, _lanes_or_scalar("int lanes or an int", "int")]
Numbers = Annotated[Any, _lanes_or_scalar("int or float lanes, or a number", "int", "float")]
AnyInts = Annotated[Any, _lanes_or_scalar("int or short lanes, or an int", "int", "short")]
AnyNumbers = Annotated[Any, _lanes_or_scalar("numbers", "int", "short", "float")]
Values = Annotated[Any, _lanes_or_scalar("lanes or a scalar", "int", "float", "bool")]
Index = Annotated[Any, Rule("one int", _is_index)]
Count = Annotated[Any, Rule("one int", lambda kind: _is_index(kind) or kind.item == "None")]
OptionalLanes = Annotated[Any, Rule("lanes", lambda k: k.form == "lanes" or k.item == "None")]
Source = Annotated[Any, _array()]
AnySource = Annotated[Any, _array("uint16")]
Table = Annotated[Any, _array("uint8")]
Target = Annotated[Any, _array(to_write=True)]
AnyTarget = Annotated[Any, _array("uint16", to_write=True)]
SourceRows = Annotated[Any, _array(dimensions=2)]
TargetRows = Annotated[Any, _array(to_write=True, dimensions=2)]

_MASK = ValueKind("lanes", "bool")
_rules: dict[str, dict[str, Rule]] = {}


def declare(operation: Callable[..., Any]) -> None:
    """Take an operation's rules from its annotations."""
    hints = operation.__annotations__.items()
    rules = {name: hint.__metadata__[0] for name, hint in hints if name != "return"}
    _rules[operation.__name__] = rules


@cache
def check_call(name: str, kinds: tuple[ValueKind, ...]) -> None:
    for (parameter, rule), kind in zip(_rules[name].items(), kinds, strict=False):
        if not rule.allows(kind):
            raise LanesError(f"{name}(): `{parameter}` must be {rule.wanted}, not {kind}")
    has_floats = any(kind.holds == "float" for kind in kinds[1:])
    if name.startswith(("store", "clamp")) and has_floats and kinds[0].item != "float32":
        raise LanesError(f"{name}(): floats don't go with {kinds[0]}; convert them with ints()")
    is_short = [kind.item == "uint16" for kind in kinds if kind.form != "scalar"]
    if name == "store" and len(set(is_short[:2])) > 1:
        raise LanesError("store(): short lanes and arrays of uint16 go only with each other")
    if name == "where" and _MASK in kinds[1:] and kinds[1].holds != kinds[2].holds:
        raise LanesError(f"where() can't choose between {kinds[1]} and {kinds[2]}")


def _is_wider_than_short(kind: ValueKind) -> bool:
    return kind.holds != "short" and not _is_index(kind)


@cache
def check_operator(symbol: str, kinds: tuple[ValueKind, ValueKind]) -> None:
    if symbol in _INSTEAD:
        raise LanesError(f"lanes have no {symbol}: {_INSTEAD[symbol]}")
    left, right = kinds
    holds = {left.holds, right.holds}
    if "" in holds:
        fault = "the other operand must be lanes or a number"
    elif _MASK in kinds and (holds != {"bool"} or symbol not in ("&", "|", "^", "==", "!=")):
        fault = "masks only combine with masks, by & | ^ == !=; where(mask, 1, 0) gives numbers"
    elif "short" in holds and (
        symbol in COMPARISONS.values() or any(map(_is_wider_than_short, kinds))
    ):
        fault = "shorts only calculate with shorts or one int; widen them with ints()"
    elif symbol == "/" and "float" not in holds:
        fault = "ints don't divide; convert them with floats(), or shift with >>"
    elif symbol in ("&", "|", "^", "<<", ">>") and "float" in holds:
        fault = "floats have no bits to work on; convert them with ints()"
    else:
        return
    raise LanesError(f"{left} {symbol} {right}: {fault}")
