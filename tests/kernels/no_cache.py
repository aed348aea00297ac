from numba.core.caching import NullCache


class NoCache(NullCache):
    """A kernel cache that is always empty, for the kernels that tests define."""

    def __init__(self, function):
        pass

    def __contains__(self, signature):
        return False
