"""Counts from a service: MediaWiki, infini-gram, or an OpenSearch or Elasticsearch index."""
