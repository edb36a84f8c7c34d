"""Reproduce the experiments of both papers on public data."""
