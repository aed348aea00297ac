"""Benchmarks beside peers. Run `python -m tests.bench` from the checkout's root."""
