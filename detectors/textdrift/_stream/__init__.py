"""Tests on the stream of scored texts."""
