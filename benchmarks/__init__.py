"""Timings, run by hand: ``python -m benchmarks``. They need Linux or macOS."""
