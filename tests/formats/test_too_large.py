"""An exceeded limit has its own type of error."""

from pathlib import Path

import pytest
from PIL import Image

from retro3d import limits
from retro3d.formats.image import read_image
from retro3d.formats.source import TooLargeError, read_bytes


def test_a_file_over_the_limit():
    Path("file").write_bytes(b"12345")
    with pytest.raises(TooLargeError):
        read_bytes("file", 4)


@pytest.mark.parametrize("name", ["wide.png", "wide.xpm"])
def test_an_image_over_the_limit(name):
    width = limits.IMAGE_SIDE + 1
    Image.new("L", (width, 1)).save("wide.png")
    Path("wide.xpm").write_text(f'/* XPM */ "{width} 1 1 1", "a c #000000", "{"a" * width}"')
    with pytest.raises(TooLargeError):
        read_image(name)
