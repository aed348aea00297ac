"""A shorter pipeline of Numba's own compiler stages, which halves the time of a first run.

Numba gives every function some twenty passes, an LLVM module of its own, and machine code. Kernels
are plain arithmetic on arrays, split into many small helpers, and need little of that.
"""
