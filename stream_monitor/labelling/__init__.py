"""Samples on their way to be labelled, and back."""
