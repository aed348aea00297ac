"""retro3d is a software renderer: Numba kernels draw into a NumPy framebuffer, and SDL2 shows it.

`__init__.pyi` lists the public names. Each is imported on first use, so that `check` and `--help`
never wait for NumPy or Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
