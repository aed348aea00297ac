"""Whether this process has found a kernel missing from the cache, and had to compile it."""

has_missed = False
