// What lies above a term, at any distance, through valid triples alone?
// $term (term): where to start.
// $relation (relation = "is_a"): the relation to follow.

// RETURN DISTINCT straight after the pattern lets both engines visit each term once, not once for each path.
MATCH (start:Term {name: $term})-[:TRIPLE*1.. {relation: $relation, valid: true}]->(above)
WHERE start:Kg AND above:Kg AND above <> start
RETURN DISTINCT above.name AS term
ORDER BY term
