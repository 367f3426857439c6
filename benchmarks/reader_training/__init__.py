"""Trains the model that reads passages. `python -m benchmarks.reader_training --help` lists the steps."""
