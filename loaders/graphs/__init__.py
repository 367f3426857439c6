"""Graphs that other tools built, on a Neo4j server or in files: their edges, and the text behind them."""
