"""Numba's own stages, in a shorter line. A first run is mostly compiling, and this halves it.

Numba treats every function as a program: some twenty passes, a module of its own, and machine code.
Kernels are plain arithmetic on arrays, in many small helpers, and need little of that.
"""
