// Which terms are related to a concept or to any of its subclasses, at any depth?
// $concept (concept): a label or an IRI.
// $method (word = "fused"): the method that `kg thesaurus` ran.
// $top (count = 10): how many terms to take from each label's list.
CALL () {
  MATCH (c:Concept {uri: $concept}) WHERE c:Kg RETURN c
  UNION
  MATCH (label:Term {name: $concept})<-[:HAS_LABEL]-(c:Concept) WHERE label:Kg AND c:Kg RETURN c
}
// RETURN DISTINCT straight after the pattern lets both engines visit each concept once, not once for each path.
CALL (c) {
  MATCH (c)<-[:SUBCLASS_OF*0..]-(below)
  RETURN DISTINCT below
}
MATCH (below)-[:HAS_LABEL]->(:Kg)-[r:RELATED]->(t:Kg)
WHERE below:Kg AND r.method = $method AND r.rank <= $top AND coalesce(r.judgment, 2) <> 0
RETURN below.label AS concept, t.name AS term, max(r.score) AS score, min(r.relation) AS relation, below.uri AS uri
ORDER BY concept, uri, score DESC, term
