"""The framebuffer and the kernels that draw into it."""
