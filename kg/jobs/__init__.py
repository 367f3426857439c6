"""The jobs: each is a function of a `State` that reads tables, calls the layer below, and may commit."""
