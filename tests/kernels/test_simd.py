"""The NumPy form of lanes against the LLVM one: the same results, and the same refusals."""

import inspect

import numba
import numpy as np
import pytest

from retro3d.kernels import simd
from retro3d.kernels.simd import LANES, LanesError, checks, numpy_form, numpy_type

NAMES = [name for name in vars(simd) if inspect.isfunction(getattr(numpy_form, name, None))]
LLVM = {name: getattr(simd, name) for name in NAMES}
NUMPY = {name: numpy_type.as_function(getattr(numpy_form, name)) for name in NAMES}

EDGE_INTS = [0, 1, -1, 255, 256, 0xFFFFFF, 0xFF00FF, 2**24 + 1, 2**31 - 1, -(2**31)]
EDGE_FLOATS = [0, -0.0, 0.5, -0.5, 1, -1, 1e-45, 1e-38, 3e38, -3e38, np.inf, -np.inf, np.nan]

# i, j: int lanes. x, y, z: float lanes. m, n: masks. k: an int64. f: a float64.
INT_PAIRS = [("i", "j"), ("i", "k"), ("k", "j"), ("i", "u[3]"), ("u[3]", "j"), ("i", "True")]
FLOAT_PAIRS = [("x", "y"), ("x", "f"), ("f", "y"), ("i", "y"), ("x", "k"), ("f", "j")]
PAIRS = INT_PAIRS + FLOAT_PAIRS
CASES = {
    "arithmetic": [f"{a} {sign} {b}" for sign in "+-*" for a, b in PAIRS]
    + [f"{a} / {b}" for a, b in FLOAT_PAIRS],
    "bits": [f"{a} {sign} {b}" for sign in "&|^" for a, b in INT_PAIRS]
    + [f"{a} {sign} ({b} & 31)" for sign in ("<<", ">>") for a, b in INT_PAIRS],
    "masks": [f"where({a} {s} {b}, 1, 0)" for s in checks.COMPARISONS.values() for a, b in PAIRS]
    + [f"bits(m {sign} {b})" for sign in ("&", "|", "^", "==", "!=") for b in ("n", "(k > 0)")]
    + [f"where(m, {a}, {b})" for a, b in [*PAIRS, ("k", "f")]]
    + ["bits(where(m, n, x > y))", "bits(within(i, j))", "bits(within(i, k))"]
    + ["1 * any_set(m & n & (j > 0))", "1 * any_set(ramp() == k % 12)"],
    "functions": [f"{name}({a}, {b})" for name in ("minimum", "maximum") for a, b in PAIRS]
    + [f"{name}(x)" for name in ("absolute", "round_down", "float_bits", "square_root")]
    + [f"{name}(clamp(x, -1e9, 1e9))" for name in ("ints", "ceiling")]
    + [f"{name}(i) >> 1" for name in ("least", "greatest")]
    + ["least(x)", "greatest(x)"]
    + [
        "from_float_bits(i)",
        "ramp()",
        "ints(k)",
        "ints(-2.7)",
        "floats(i)",
        "floats(k)",
        "floats(f)",
    ]
    + ["clamp(x, y, z)", "clamp(x, 0, f)", "clamp(i, -5, j)", "lane(i, k & 7)", "lane(x, 7)"]
    + ["multiply_add(x, y, z)", "multiply_add(i, f, k)", "multiply_add(x, y, 0 - x * y)"]
    + ["multiply_add(1 + 2.0**-12, 1 + 2.0**-12, 2.0**-80)"],  # a tie, if it is rounded twice
    "shorts": [f"ints(shorts(i) {sign} {b})" for sign in "+-*&|^" for b in ("shorts(j)", "k")]
    + ["ints(shorts(i) >> (k & 15))", "ints(k - (shorts(j) << 3))", "lane(shorts(i), 5) + 0"]
    + [f"step_colors(shorts(i), shorts(j))[{n}]" for n in range(2)]
    + ["prefetch(u, k) or ramp()"]
    + ["pack_colors(shorts(i), shorts(j), shorts(i * j), shorts(k))"]
    + ["store(u.view(np.uint16), 3, shorts(i)) or ints(load(u.view(np.uint16), 5, k % 12 - 2))"],
    "colors": [f"{name}_colors({a}, {b})" for name in ("add", "multiply") for a, b in INT_PAIRS]
    + [
        "spread_byte(i)",
        *(f"split_channels(i)[{n}]" for n in range(4)),
        "join_channels(i, j, i * j)",
        "mix_colors(i, j, i * j)",
        "mix_colors(k, j, i)",
        "mix_colors(i, j, k)",
    ],
    "memory": ["load(u, 3)", "load(v, 16, k % 12 - 2)", "load(u, 21, count=3)"]
    + [f"gather({array}, i & 15)" for array in ("u", "v", "u.view(np.uint8)")]
    + ["gather(u, i & 7, k & 15)", "gather_pairs(v, i & 7, k & 15)[1]"]
    + [f"store_transposed(rows, 2, x, y, z, i, j, f, k, 0) or load(rows, {n})" for n in (1, 33, 59)]
    + [f"gather_pairs({array}, i & 15)[{n}]" for array in "uv" for n in range(2)]
    + [f"load_interleaved({array}, 3)[{n}]" for array in "uv" for n in range(2)]
    + [f"store_interleaved(u, 1, i, j) or load(u, {at})" for at in (0, 8, 16)]
    + [f"store_interleaved(v, k & 7, x, y, z) or load(v, {at})" for at in (0, 8, 16)]
    + ["store(u, 9, j & 7) or look_up(u, 9, u[:8], u) or load(u, 9)"]
    + [f"gather_rows(rows, i & 7)[{n}]" for n in range(4)]
    + ["store(u, 2, i, k % 12 - 2) or load(u, 3)", "store(v, 1, i) or load(v, 0)"]
    + [f"store_rows(rows, 1, x, y, i, f) or load(rows, {at})" for at in (0, 8, 16, 24, 28)],
}
START = """
def run(u, v, rows, k, f, out):
    i, j, x, y, z = load(u, 0), load(u, 8), load(v, 0), load(v, 8), load(v, 16)
    m, n = i > j, x < y
"""


def both_forms(lines):
    """The same source as a compiled function and as a plain one."""
    functions = []
    for form in LLVM, NUMPY:
        names = {"np": np, **form}
        exec(START + "".join(f"    {line}\n" for line in lines), names)
        functions.append(names["run"])
    return numba.njit(_nrt=False, error_model="numpy")(functions[0]), functions[1]


def inputs(seed):
    random = np.random.default_rng(seed)
    is_edge = random.random(24) < seed % 3 / 2
    u = np.where(is_edge, random.choice(EDGE_INTS, 24), random.integers(2**32, size=24))
    v = random.normal(size=24) * 10.0 ** random.integers(-3, 10, 24)
    v = np.where(is_edge, random.choice(EDGE_FLOATS, 24), v)
    k = int(u[23] if seed % 2 else random.integers(-(2**40), 2**40))
    return u.astype("u4"), v.astype("f4"), random.random((17, 4), "f4"), k, float(v[23])


def assert_forms_agree(lines, labels):
    functions = both_forms(lines)
    for seed in range(150):
        compiled, plain = outs = np.zeros((2, len(labels), LANES))
        for function, out in zip(functions, outs, strict=True):
            function(*inputs(seed), out)
        is_same = (compiled == plain) | (np.isnan(compiled) & np.isnan(plain))
        assert not [labels[n] for n in np.flatnonzero(~is_same.all(axis=1))], f"seed {seed}"


@numba.extending.register_jitable
def keep(row, lanes, lane):
    for position in range(LANES):
        row[position] = lane(lanes, position)


LLVM["keep"] = NUMPY["keep"] = keep


@pytest.mark.parametrize("group", CASES)
def test_both_forms_give_the_same(group):
    lines = []
    for n, case in enumerate(CASES[group]):
        *effects, value = case.split(" or ")
        lines += [*effects, f"keep(out[{n}], ints(0) + ({value}), lane)"]
    assert_forms_agree(lines, CASES[group])


def test_every_operation_is_compared():
    source = " ".join(case for cases in CASES.values() for case in cases)
    assert len(NAMES) > 20
    assert not [name for name in NAMES if f"{name}(" not in source]


def test_lanes_are_values():
    lines = ["a, b = i, x", "a += j", "a -= 3", "a *= j", "a &= i", "a |= 9", "a ^= j", "a <<= 3"]
    lines += ["a >>= 1", "b /= y", "store(u, 0, 0)"]
    lines += [f"keep(out[{n}], {name}, lane)" for n, name in enumerate("aibx")]
    assert_forms_agree(lines, "aibx")


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("line", "array", "message"),
    [
        ("load(out, 0)", np.zeros(8), r"load\(\): `array` must be .* not a 1D array of float64"),
        ("gather(out, i)", np.zeros(8, "i2"), "not a 1D array of int16"),
        ("load(out, 0)", np.zeros(8, "u1"), "not a 1D array of uint8"),
        ("load(out, 0)", np.zeros(16, "u4")[::2], "not a strided 1D array"),
        ("store(out, 0, i)", np.zeros((8, 8), "u4").T, "not a strided 2D array"),
        ("store(out, 0, i)", read_only(np.zeros(8, "u4")), "writable .* not a read-only"),
        ("gather_rows(out, i & 1)", np.zeros((8, 3), "f4"), "rows are 4 wide"),
        ("store_rows(out, 0, i, i, i, i)", np.zeros((8, 5), "f4"), "rows are 4 wide"),
        ("store(u, 0, x)", None, "convert them with ints"),
        ("load(u, f)", None, "`index` must be one int, not one float"),
        ("gather(u, x)", None, "`indices` must be int lanes, not float lanes"),
        ("square_root(i)", None, "must be float lanes"),
        ("where(i, x, y)", None, "must be a mask"),
        ("where(m, n, y)", None, "can't choose between a mask and float lanes"),
        ("add_colors(i, f)", None, "`light` must be int lanes or an int"),
        ("i / 2", None, "ints don't divide"),
        ("shorts(i) + j", None, "widen them with ints"),
        ("shorts(i) * f", None, "widen them with ints"),
        ("store(u, 0, shorts(i))", None, "go only with each other"),
        ("i // 2", None, "no //"),
        ("-x", None, "write 0 - x"),
        ("x >> 1", None, "floats have no bits"),
        ("m + i", None, "masks only combine"),
        ("2.0 * m", None, "masks only combine"),
        ("i + u", None, "must be lanes or a number"),
        ("if m: return 1", None, r"any_set\(mask\)"),
    ],
)
def test_both_forms_refuse_wrong_types(line, array, message):
    for function in both_forms([line]):
        with pytest.raises(LanesError, match=message):
            function(*inputs(0), array)


def test_a_refusal_in_a_helper_is_short_and_names_the_line():
    halve = numba.extending.register_jitable(lambda lanes: lanes / 2)
    line = inspect.currentframe().f_lineno - 1
    with pytest.raises(LanesError) as caught:
        numba.njit(lambda: halve(simd.ramp()))()
    assert "\n" not in str(caught.value)
    assert f'test_simd.py", line {line}' in caught.value.__notes__[0]


@pytest.mark.parametrize(
    "line",
    [
        "load(u, 17)",
        "load(u, -1)",
        "store(u, 22, i, 3)",
        "gather(u, ramp() - 1)",
        "gather(u, ramp(), 17)",
        "gather_pairs(u, ints(23))",
        "gather_rows(rows, ints(17))",
        "store_rows(rows, 10, x, x, x, x)",
        "lane(i, 8)",
        "load_interleaved(u, 9)",
        "store_interleaved(u, 24, i, i)",
    ],
)
def test_the_numpy_form_checks_bounds(line):
    with pytest.raises(IndexError, match="not all within"):
        both_forms([line])[1](*inputs(0), None)


def test_lanes_print_well():
    ramp = NUMPY["ramp"]()
    assert repr(ramp) == "ints(0, 1, 2, 3, 4, 5, 6, 7)"
    assert repr(ramp * 0.1).startswith("floats(0.0, 0.1, 0.2, ")
    assert f"{ramp > 5}" == "mask(0 0 0 0 0 0 1 1)"
    assert f"{ramp - 1:06x}".startswith("ffffffff 000000 000001")
