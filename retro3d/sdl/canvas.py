"""Present a framebuffer: upload it to a streaming texture, and draw that letterboxed."""

import ctypes
import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from retro3d.errors import DisplayError
from retro3d.geometry.placement import Rect, Size, fit_rect, prescale
from retro3d.sdl.library import checked, sdl2

if TYPE_CHECKING:
    from retro3d.gfx.framebuffer import Framebuffer

# This packed format is 0x00RRGGBB in the machine's own byte order, as NumPy holds it.
_FORMAT = sdl2.SDL_PIXELFORMAT_RGB888
_GL_RENDERER = 0x1F01
# Elsewhere, as on Wayland, SDL has no way to show pixels but through the GPU's driver.
_DRIVERS_WITH_A_BLITTER = (b"x11", b"windows")


def _emulates_a_gpu(renderer: Any) -> bool:
    """Return whether a renderer uses one of Mesa's software implementations of OpenGL."""
    info = sdl2.SDL_RendererInfo()
    if sdl2.SDL_GetRendererInfo(renderer, info) < 0 or info.name != b"opengl":
        return False
    address = sdl2.SDL_GL_GetProcAddress(b"glGetString")
    name = address and ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)(address)(_GL_RENDERER)
    return bool(name and name.startswith((b"llvmpipe", b"softpipe")))


class WindowCanvas:
    """A WindowCanvas owns a window's SDL renderer and textures."""

    def __init__(self, window: Any, vsync: bool) -> None:
        flags = sdl2.SDL_RENDERER_PRESENTVSYNC if vsync else 0
        self._renderer = checked(sdl2.SDL_CreateRenderer(window, -1, flags), "creating a renderer")
        has_blitter = sdl2.SDL_GetCurrentVideoDriver() in _DRIVERS_WITH_A_BLITTER
        is_user_choice = sdl2.SDL_GetHint(b"SDL_RENDER_DRIVER")
        if has_blitter and not is_user_choice and _emulates_a_gpu(self._renderer):
            # Many virtual machines emulate OpenGL. SDL's software renderer is seven times as fast.
            sdl2.SDL_DestroyRenderer(self._renderer)
            sdl2.SDL_SetHint(b"SDL_FRAMEBUFFER_ACCELERATION", b"0")
            software = sdl2.SDL_CreateRenderer(window, -1, sdl2.SDL_RENDERER_SOFTWARE)
            self._renderer = checked(software, "creating a renderer")
        self._window = window
        self._textures: dict[int, tuple[Size, Any]] = {}
        self._size: Size = (1, 1)
        self._has_drawn = False
        #: The last frame was drawn in this part of the window.
        self.viewport: Rect | None = None
        #: Whether the last frame was skipped, because the graphics device was away.
        self.is_lost = False

    @property
    def size(self) -> Size:
        """Return the size in pixels. On a high-DPI screen that exceeds the size in points."""
        width, height = ctypes.c_int(), ctypes.c_int()
        if sdl2.SDL_GetRendererOutputSize(self._renderer, width, height) == 0:
            self._size = max(width.value, 1), max(height.value, 1)
        return self._size

    def draw(self, frame: "Framebuffer", scaling: str) -> Rect:
        """Draw a frame, and return the part of the window that it covers. `flip` presents it.

        Direct3D takes its device away while the screen is locked or the machine sleeps. Frames
        are skipped until it is back, which SDL finds out in `flip`.
        """
        size = frame.width, frame.height
        rect = self.viewport = fit_rect(size, frame.aspect, Rect(0, 0, *self.size), scaling)
        try:
            self._stretch(frame, rect, scaling)
        except DisplayError as error:
            if not self._is_transient(error, size):
                raise
            if not self.is_lost:
                print(f"Warning\n{error}\nSkipping frames until it works again", file=sys.stderr)
            sdl2.SDL_SetRenderTarget(self._renderer, None)
            self.drop_textures()
            self.is_lost = True
        else:
            self._has_drawn = True
            self.is_lost = False
        return rect

    def surface_pixels(self) -> NDArray[np.uint32] | None:
        """Return the window's own pixels, to fill instead of calling `draw`, or None with a GPU.

        That saves three passes over the image. Do not use the array after `flip`, since the next
        event may free it.
        """
        info = sdl2.SDL_RendererInfo()
        sdl2.SDL_GetRendererInfo(self._renderer, info)
        found = info.flags & sdl2.SDL_RENDERER_SOFTWARE and sdl2.SDL_GetWindowSurface(self._window)
        if not found:
            return None
        surface = found.contents
        if surface.format.contents.format != _FORMAT or surface.pitch != 4 * surface.w:
            return None
        self.viewport = Rect(0, 0, surface.w, surface.h)
        memory = (ctypes.c_uint32 * (surface.w * surface.h)).from_address(surface.pixels)
        return np.frombuffer(memory, np.uint32).reshape(surface.h, surface.w)

    def _is_transient(self, error: DisplayError, size: Size) -> bool:
        """Return whether an error may pass. A huge frame's or a broken renderer's will not."""
        info = sdl2.SDL_RendererInfo()
        sdl2.SDL_GetRendererInfo(self._renderer, info)
        if 0 < info.max_texture_width < size[0] or 0 < info.max_texture_height < size[1]:
            return False
        return self._has_drawn or "DEVICE" in str(error).upper()

    def _stretch(self, frame: "Framebuffer", rect: Rect, scaling: str) -> None:
        renderer = self._renderer
        size = frame.width, frame.height
        pixels = frame.pixels
        texture = self._texture(sdl2.SDL_TEXTUREACCESS_STREAMING, size)
        address, pitch = pixels.ctypes.data, pixels.strides[0]
        checked(sdl2.SDL_UpdateTexture(texture, None, address, pitch), "uploading")
        # "Sharp bilinear" scaling enlarges by an integer factor first, and filters only the rest.
        factors = prescale(size, rect, scaling)
        if factors and factors != (1, 1) and sdl2.SDL_RenderTargetSupported(renderer):
            enlarged_size = size[0] * factors[0], size[1] * factors[1]
            enlarged = self._texture(sdl2.SDL_TEXTUREACCESS_TARGET, enlarged_size)
            checked(sdl2.SDL_SetRenderTarget(renderer, enlarged), "enlarging")
            self._copy(texture, Rect(0, 0, *enlarged_size), smooth=False)
            checked(sdl2.SDL_SetRenderTarget(renderer, None), "enlarging")
            texture = enlarged
        sdl2.SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255)
        sdl2.SDL_RenderClear(renderer)
        self._copy(texture, rect, smooth=factors is not None)

    def flip(self) -> None:
        sdl2.SDL_RenderPresent(self._renderer)

    def read(self) -> NDArray[np.uint32]:
        """Read back what `draw` drew. Call this before `flip`."""
        pixels = np.empty(self.size[::-1], np.uint32)
        address, pitch = pixels.ctypes.data, pixels.strides[0]
        checked(
            sdl2.SDL_RenderReadPixels(self._renderer, None, _FORMAT, address, pitch), "reading back"
        )
        return pixels & np.uint32(0xFFFFFF)

    def drop_textures(self) -> None:
        """Destroy the textures, as a device reset requires. They are made again when needed."""
        while self._textures:
            sdl2.SDL_DestroyTexture(self._textures.popitem()[1][1])

    def close(self) -> None:
        self.drop_textures()
        sdl2.SDL_DestroyRenderer(self._renderer)

    def _texture(self, access: int, size: Size) -> Any:
        """Return the texture with this kind of access, recreated if its size has changed."""
        if access in self._textures and self._textures[access][0] != size:
            sdl2.SDL_DestroyTexture(self._textures.pop(access)[1])
        if access not in self._textures:
            texture = sdl2.SDL_CreateTexture(self._renderer, _FORMAT, access, *size)
            self._textures[access] = size, checked(texture, f"making a {size[0]}x{size[1]} texture")
        return self._textures[access][1]

    def _copy(self, texture: Any, rect: Rect, smooth: bool) -> None:
        scaling = sdl2.SDL_ScaleModeLinear if smooth else sdl2.SDL_ScaleModeNearest
        sdl2.SDL_SetTextureScaleMode(texture, scaling)
        checked(sdl2.SDL_RenderCopy(self._renderer, texture, None, sdl2.SDL_Rect(*rect)), "drawing")
