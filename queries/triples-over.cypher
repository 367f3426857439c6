// Which triples score over a threshold, best first?
// $measure (word = "webp"): any measure that has been computed.
// $theta (number = 16): the threshold.
// $relation (relation = null): only this relation.
MATCH (s:Kg)-[t:TRIPLE]->(o:Kg)
WHERE t[$measure] > $theta AND ($relation IS NULL OR t.relation = $relation)
RETURN s.name AS subject, t.relation AS relation, o.name AS object, t[$measure] AS score, t.status AS status
ORDER BY score DESC, subject, relation, object
