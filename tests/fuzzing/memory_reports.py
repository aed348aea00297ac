"""Damaged reports of a sanitizer and of valgrind, as a student's program may print them."""

from retro3d.grader.memory_reports import read_records
from tests.fuzzing import damaged

REPORTS = b"""\
Direct leak of 24 byte(s) in 1 object(s) allocated from:
    #0 0x55d0 in malloc (/usr/lib/libasan.so.8+0x12)
    #1 0x55d1 in parse src/parse.c:9
SUMMARY: AddressSanitizer: 24 byte(s) leaked in 1 allocation(s).
==7== 1,040 (16 direct, 1,024 indirect) bytes in 1 blocks are definitely lost in loss record 2 of 3
==7==    at 0x4848: ??? (in /usr/lib/libX11.so.6)
"""


def fuzz_memory_reports(rng):
    for record in read_records(damaged(rng, REPORTS).decode(errors="replace")):
        assert record.size >= 0
        assert not (record.is_own and record.is_library)
        assert "\n" not in record.site


TARGETS = {"memory-reports": fuzz_memory_reports}
