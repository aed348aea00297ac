"""Read a Linux container's CPU quota, which can be far below the number of cores that it sees."""

import math
from contextlib import suppress
from pathlib import Path, PurePosixPath

# The files that hold a control group's quota and its period, by the name of its controller.
# Version 1 of control groups has one named "cpu", and version 2 has one with no name.
_QUOTA_FILES = {"cpu": ("cpu.cfs_quota_us", "cpu.cfs_period_us"), "": ("cpu.max",)}


def cpu_quota(root: Path = Path("/")) -> float:
    """Return how many cores this process may keep busy, or infinity if no quota is set."""
    cores = math.inf
    with suppress(OSError, ValueError):  # Other systems have no control groups.
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            for controller in _QUOTA_FILES.keys() & controllers.split(","):
                # The quotas of the groups above it hold too, and a container may see only the top.
                for each in (group, *group.parents):
                    folder = root / "sys/fs/cgroup" / controller / each
                    cores = min(cores, _read_quota(folder, _QUOTA_FILES[controller]))
    return cores


def _read_quota(folder: Path, names: tuple[str, ...]) -> float:
    """Return a group's quota in cores. Missing files, "max" and -1 all mean no quota."""
    with suppress(OSError, ValueError):
        quota, period = map(int, " ".join((folder / name).read_text() for name in names).split())
        if quota > 0:
            return quota / period
    return math.inf
