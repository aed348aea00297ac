"""Saving a setting never loses what the user wrote in settings.toml."""

import pytest

from retro3d import FileError
from retro3d.app.settings import load_saved_mode, save_mode, save_volume, settings_path
from retro3d.app.video_mode import VideoMode


def settings(data):
    settings_path().parent.mkdir()
    settings_path().write_bytes(data)
    return settings_path()


def test_only_the_values_change():
    path = settings(
        b"# caf\xe9\n\n  volume=1_5 # at night\n'res' = 'dos'  # was \"gba\"\ncrt = true\n"
        b'palette = "a #1.hex" # gone\naspect = "4:3"\n# the end\n'
    )
    save_mode(VideoMode("psx"))
    save_volume(30)
    assert path.read_bytes() == (
        b'scale = "sharp"\ndither = false\nsupersample = 1\n'
        b'# caf\xe9\n\n  volume=30 # at night\n\'res\' = "psx"  # was "gba"\ncrt = false\n'
        b"# gone\n# the end\n"
    )
    assert load_saved_mode() == VideoMode("psx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"# my notes\nvolume = 15\nres = 320x200\n", "line 3"),
        (b'rez = "dos"', "'rez' is not a setting"),
        (b"volume = 1.5E1", "whole number"),
        (b'res = """\ndos"""', "a line of its own"),
        ("crt = true".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_file_with_a_typo_is_left_alone(data, cause):
    path = settings(data)
    with pytest.raises(FileError, match=cause):
        save_mode(VideoMode("gba"))
    assert path.read_bytes() == data


def test_the_volume_of_a_table_is_not_ours():
    path = settings(b"[game]\nvolume = 3\n")
    save_volume(50)
    assert path.read_bytes() == b"volume = 50\n[game]\nvolume = 3\n"
