"""Monitoring a Kafka topic. docs/operations.md describes how the parts work together."""
