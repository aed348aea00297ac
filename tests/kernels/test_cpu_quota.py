"""A container's CPU quota, read from made-up copies of Linux's files."""

import math
import sys

import pytest

from retro3d.kernels.cpu_quota import cpu_quota
from tests.support import python

VERSION_1 = "4:cpuset:/other\n3:cpu,cpuacct:/docker/abc\n0::/\n"


def version_1(quota, group=""):
    return {f"cpu/{group}cpu.cfs_quota_us": quota, f"cpu/{group}cpu.cfs_period_us": 100_000}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/a/b", {"cpu.max": "9 1", "a/cpu.max": "2 1", "a/b/cpu.max": "4 1"}, 2),
        ("0::/a/b", {"a/cpu.max": "max 1", "a/b/cpu.max": "4 1", "a/c/cpu.max": "1 1"}, 4),
        (VERSION_1, version_1(200_000), 2),
        (VERSION_1, version_1(-1), math.inf),
        (VERSION_1, version_1(-1) | version_1(50_000, "docker/abc/"), 0.5),
        (VERSION_1, version_1(50_000, "other/"), math.inf),
    ],
)
def test_the_tightest_quota_over_this_process_holds(tmp_path, groups, files, cores):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups.strip()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert cpu_quota(tmp_path) == cores


def test_other_systems_have_no_quota(tmp_path):
    assert cpu_quota(tmp_path) == math.inf


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has such quotas")
@pytest.mark.parametrize(("quota", "threads"), [(0.5, 1), (2.9, 2), (math.inf, 6)])
def test_the_pool_keeps_within_the_quota(quota, threads):
    script = f"""
import retro3d.kernels.cpu_quota as module
module.cpu_quota = lambda: float("{quota}")
from retro3d.kernels.threads import MAX_THREADS
print(MAX_THREADS)
"""
    assert python("-c", script, NUMBA_NUM_THREADS="6").stdout.strip() == str(threads)
