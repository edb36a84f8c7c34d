"""Lets many monitors in one process use a few Kafka clients. Each client costs four threads and a dozen descriptors."""
