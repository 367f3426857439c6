"""Where the graph is kept: Parquet tables in the workspace, or a Neo4j server."""
