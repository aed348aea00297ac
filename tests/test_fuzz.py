import pytest

from tests.fuzz import TARGETS, fuzz
from tests.support import python

# These drive kernels, and are run with bounds checks. Those that share kernels go together.
DRIVERS = [
    ["shapes", "meshes", "fly", "scenery", "course", "space", "view"],
    ["play", "cub", "wild-map", "fights", "radar", "boids", "passes", "lakes"],
]
READERS = [name for name in TARGETS if name == "cub" or not any(name in d for d in DRIVERS)]


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_damaged_files_give_a_result_or_a_plain_error(name):
    fuzz(name, range(120))


@pytest.mark.slow
@pytest.mark.parametrize("names", DRIVERS)
def test_kernels_stay_in_bounds_from_one_pixel_up(names):
    script = f"from tests.fuzz import fuzz\nfor name in {names}: fuzz(name, range(6))"
    result = python("-W", "error::RuntimeWarning", "-c", script, NUMBA_BOUNDSCHECK="1")
    assert (result.returncode, result.stderr) == (0, "")
