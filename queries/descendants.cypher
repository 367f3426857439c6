// What lies below a term, at any distance, through valid triples alone?
// $term (term): where to start.
// $relation (relation = "is_a"): the relation to follow.
MATCH (start:Term {name: $term}) WHERE start:Kg
// RETURN DISTINCT straight after the pattern lets both engines visit each term once, not once for each path.
CALL (start) {
  MATCH (start)<-[:TRIPLE*1.. {relation: $relation, valid: true}]-(below)
  RETURN DISTINCT below
}
WITH start, below WHERE below:Kg AND below <> start
RETURN DISTINCT below.name AS term
ORDER BY term
