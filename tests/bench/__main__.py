"""Print the peer benchmarks as Markdown tables: all of them, or the ones named."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

# `extremes` is first, since it measures its children's memory.
PARTS = "extremes maze game triangles sprites frames costs fight flight land models compare diff"

for name in sys.argv[1:] or [
    *PARTS.split(),
    "sound",
    "animation",
    "collision",
    "grid",
    "scale",
    "startup",
]:
    with tempfile.TemporaryDirectory() as folder:
        import_module(f"tests.bench.{name}").run(Path(folder))
