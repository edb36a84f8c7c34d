"""The textdrift application: command line, files, Kafka and metrics."""
