"""One scene at several picture settings: live in the window, or measured."""
