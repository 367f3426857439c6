// Which terms of the corpus are related to a concept, best first?
// $concept (concept): a label or an IRI.
// $method (word = "fused"): the method that `kg thesaurus` ran.
// $top (count = 10): how many terms to take from each label's list.
CALL () {
  MATCH (c:Concept {uri: $concept}) WHERE c:Kg RETURN c
  UNION
  MATCH (label:Term {name: $concept})<-[:HAS_LABEL]-(c:Concept) WHERE label:Kg AND c:Kg RETURN c
}
MATCH (c)-[:HAS_LABEL]->(:Kg)-[r:RELATED]->(t:Kg)
WHERE r.method = $method AND r.rank <= $top AND coalesce(r.judgment, 2) <> 0
RETURN c.label AS concept, t.name AS term, max(r.score) AS score, min(r.relation) AS relation, c.uri AS uri
ORDER BY score DESC, term, uri
