"""Benchmarks: altext beside its peers."""
