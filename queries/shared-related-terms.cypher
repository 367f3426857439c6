// Which pairs of concepts share related terms, and so may overlap in meaning?
// $shared (count = 2): the fewest terms that a pair must share.
// $method (word = "fused"): the method that `kg thesaurus` ran.
// $top (count = 10): how many terms to take from each label's list.
MATCH (c:Kg)-[:HAS_LABEL]->(:Kg)-[r:RELATED]->(t:Kg)
WHERE r.method = $method AND r.rank <= $top AND coalesce(r.judgment, 2) <> 0
WITH t.name AS term, collect(DISTINCT c) AS concepts
UNWIND concepts AS a
UNWIND concepts AS b
WITH a, b, term WHERE a.uri < b.uri
WITH a, b, term ORDER BY term
WITH a, b, collect(term) AS terms WHERE size(terms) >= $shared
RETURN a.label AS concept, b.label AS other, size(terms) AS shared, terms, a.uri AS uri, b.uri AS other_uri
ORDER BY shared DESC, uri, other_uri
