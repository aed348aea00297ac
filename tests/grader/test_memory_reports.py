import pytest

from retro3d.grader.memory_reports import read_records

MALLOC = "malloc ../src/libsanitizer/asan/asan_malloc_linux.cpp:69"


def sanitizer(*frames):
    lines = [f"    #{n} 0x55d0 {'' if f[0] == '(' else 'in '}{f}" for n, f in enumerate(frames)]
    return "\n".join(["Direct leak of 24 byte(s) in 1 object(s) allocated from:", *lines, ""])


@pytest.mark.parametrize(
    ("frames", "owner"),
    [
        (
            ["ft_strdup libft/a.c:3", "parse src/parse.c:9", "main src/main.c:1"],
            "parse (parse.c:9)",
        ),
        (["draw src/draw.c:2", "mlx_loop minilibx-linux/mlx_loop.c:60"], "draw (draw.c:2)"),
        (["on_key (/a/cub3D+0x12)", "mlx_key_callback (/a/cub3D+0x99)"], "on_key"),
        (["mlx_new_image (/a/cub3D+0x12)", "main src/main.c:1"], "library"),
        (["helper (/a/cub3D+0x12)", "glfwInit (/a/cub3D+0x99)", "main src/main.c:1"], "library"),
        (["(/usr/lib/libGLX_mesa.so.0+0x42)"], "library"),
        (["(<unknown module>)"], "library"),
        (["mlx_loop (/a/cub3D+0x12)", "main src/main.c:1"], "library"),
        (["(/a/cub3D+0x12)"], "unknown"),
    ],
)
def test_a_leak_belongs_to_whoever_asked_for_the_memory(frames, owner):
    (record,) = read_records(sanitizer(MALLOC, *frames))
    found = record.site if record.is_own else "library" if record.is_library else "unknown"
    assert (record.size, found) == (24, owner)


def test_a_message_of_the_programs_own_is_no_report():
    assert read_records("Error\nInvalid read of the map\n") == []


def test_valgrinds_log_is_read_by_kind():
    log = """\
==7== Invalid read of size 1
==7==    at 0x1091: check (map.c:4)
==7==  Address 0x4a is 0 bytes after a block of size 8 alloc'd
==7==    at 0x4848: malloc (vg_replace_malloc.c:381)
==7==    by 0x1092: mlx_init (mlx_init.c:5)
==7==
==7== 1,040 (16 direct, 1,024 indirect) bytes in 1 blocks are definitely lost in loss record 2 of 3
==7==    at 0x4848: malloc (in /usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so)
==7==    by 0x1093: read_rows (map.c:8)
==7==
==7== 72 bytes in 1 blocks are still reachable in loss record 3 of 3
==7==    at 0x4848: calloc (vg_replace_malloc.c:1328)
==7==    by 0x4a00: ??? (in /usr/lib/libX11.so.6.4.0)
==7==    by 0x1094: main (main.c:2)
"""
    found = [(record.kind, record.size, record.is_own) for record in read_records(log)]
    assert found == [("misused", 0, True), ("lost", 1040, True), ("reachable", 72, False)]
