"""Image files. XPM has our own decoder, and Pillow decodes the other raster formats."""

import io
import warnings
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from retro3d import limits
from retro3d.errors import shorten
from retro3d.formats.source import FilePath, TooLargeError, UnreadableError, read_bytes
from retro3d.formats.xpm import FULL_ALPHA, SizeCheck, decode_xpm, decode_xpm42

if TYPE_CHECKING:
    from PIL import Image

Picture = NDArray[np.uint32]  # (height, width) of 0xAARRGGBB

# The list is explicit because Pillow would also open PostScript, by running Ghostscript.
# TGA has no signature, so it is tried last.
_RASTER_FORMATS = (
    *("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP"),
    *("PCX", "QOI", "PSD", "DDS", "SGI", "ICO", "TGA"),
)


class TooManyTexelsError(TooLargeError):
    """The image is valid, but it would take the textures past their limit."""


class NotAnImageError(UnreadableError):
    """The file is empty, or is in none of the known image formats."""


class _SideError(ValueError):
    """An image is too wide or too tall. Whoever knows the file's name reports it."""


def check_side(width: int, height: int) -> None:
    if max(width, height) > limits.IMAGE_SIDE:
        side = limits.IMAGE_SIDE
        raise _SideError(f"it is {width}x{height}, larger than the limit of {side}x{side}")


def read_image(
    path: FilePath, texels_left: int = limits.MAP_TEXELS, data: bytes | None = None
) -> Picture:
    """Read an image of at most `texels_left` pixels, or raise UnreadableError.

    If `data` is given, the image is embedded in another file and `path` is only its name.
    """

    def check_size(width: int, height: int) -> None:
        check_side(width, height)
        if width * height > texels_left:
            cause = f"takes the textures past the limit of {limits.MAP_TEXELS:,} pixels"
            raise TooManyTexelsError(path, cause)

    image = open_image(path, check_size, data)
    if isinstance(image, np.ndarray):
        return image
    if image.mode.startswith("I"):  # Pillow would clip 16-bit gray instead of scaling it
        gray = np.asarray(image).astype(np.int64).clip(0, 65535) >> 8
        return (FULL_ALPHA | gray * 0x010101).astype(np.uint32)
    packed = image.convert("RGBA").tobytes("raw", "BGRA")
    return np.frombuffer(packed, "<u4").reshape(image.height, image.width)


def read_gray(path: FilePath) -> NDArray[np.float32]:
    """Read an image's brightness from 0 to 1, keeping all of its 8 or 16 bits."""
    from PIL import Image

    image = open_image(path, check_side)
    if isinstance(image, np.ndarray):
        image = Image.frombytes("RGBA", image.shape[::-1], image.tobytes(), "raw", "BGRA")
    if image.mode == "F":
        raise UnreadableError(path, "holds floating-point pixels; save it as 8- or 16-bit gray")
    if image.mode.startswith("I"):
        return np.asarray(image, np.float32).clip(0, 65535) / np.float32(65535)
    return np.asarray(image.convert("RGBA").convert("L"), np.float32) / np.float32(255)


def open_image(
    path: FilePath, check_size: SizeCheck, data: bytes | None = None
) -> "Picture | Image.Image":
    """Decode an XPM file to an array, or any other to a Pillow image in its stored mode."""
    data = read_bytes(path, limits.IMAGE_FILE_BYTES) if data is None else data
    data = data.removeprefix(BOM_UTF8)
    start = data[:256].lstrip()
    # The content decides, since people rename files without converting them.
    is_xpm_text = Path(path).suffix.lower() == ".xpm" and start.isascii() and b'"' in data
    try:
        if start.startswith(b"!XPM42"):
            return decode_xpm42(data.lstrip(), check_size)
        if is_xpm_text or start.startswith((b"/*", b"static")):
            return decode_xpm(data, check_size)
        return _decode_with_pillow(path, data, check_size)
    except UnreadableError:
        raise
    except ValueError as error:
        kind = TooLargeError if isinstance(error, _SideError) else UnreadableError
        raise kind(path, f"is not a usable image: {error}") from None


def _decode_with_pillow(path: FilePath, data: bytes, check_size: SizeCheck) -> "Image.Image":
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):  # Our own size limit is the lower one.
            image = Image.open(io.BytesIO(data), formats=_RASTER_FORMATS)
            check_size(*image.size)
            image.load()
            with suppress(Exception):  # Damaged EXIF data does not spoil the pixels.
                ImageOps.exif_transpose(image, in_place=True)
    except Image.UnidentifiedImageError:
        cause = f"none of XPM, XPM42, {', '.join(_RASTER_FORMATS)}" if data else "empty"
        raise NotAnImageError(path, f"is not a usable image: it is {cause}") from None
    except Image.DecompressionBombError:
        side = limits.IMAGE_SIDE
        raise _SideError(f"it is larger than the limit of {side}x{side}") from None
    except ValueError:
        raise
    except Exception as error:  # Pillow raises many types of error on damaged data.
        raise ValueError(f"it is damaged or cut off ({shorten(str(error))})") from None
    return image


def resized(image: Picture, height: int, width: int) -> Picture:
    """Return the image at another size, by nearest-neighbor sampling."""
    if image.shape == (height, width):
        return image
    rows = (np.arange(height) + 0.5) * image.shape[0] // height
    columns = (np.arange(width) + 0.5) * image.shape[1] // width
    return image[np.ix_(rows.astype(np.intp), columns.astype(np.intp))]
