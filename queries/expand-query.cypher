// What else should a search for a term look for: its synonyms, then narrower terms, then related ones?
// $term (term): what the user searches for.
// $method (word = "fused"): the method that `kg thesaurus` ran.
// $top (count = 10): how many terms to take from each label's list.
MATCH (start:Term {name: $term}) WHERE start:Kg
CALL (start) {
  MATCH (start)<-[a:HAS_LABEL]-(:Kg)-[b:HAS_LABEL]->(t:Kg)
  WHERE NOT coalesce(a.scope, '') IN ['broad', 'narrow', 'related']
    AND NOT coalesce(b.scope, '') IN ['broad', 'related']
  RETURN t, CASE WHEN b.scope = 'narrow' THEN 1 ELSE 0 END AS tier, null AS score
  UNION
  MATCH (start)-[:TRIPLE {relation: 'synonym', valid: true}]-(t:Kg)
  RETURN t, 0 AS tier, null AS score
  UNION
  MATCH (start)<-[a:TRIPLE {relation: 'is_a'}]-(t:Kg)
  WHERE coalesce(a.valid, size(a.axioms) > 0)
  RETURN t, 1 AS tier, null AS score
  UNION
  MATCH (start)-[r:RELATED]->(t:Kg)
  WHERE r.method = $method AND r.rank <= $top AND coalesce(r.judgment, 2) <> 0
  RETURN t, 2 AS tier, r.score AS score
}
WITH start, t, tier, score WHERE t.name <> start.name AND t.lang = start.lang
WITH t.name AS term, min(tier) AS tier, max(score) AS score
ORDER BY tier, coalesce(score, 0.0) DESC, term
RETURN term, ['synonym', 'narrower', 'related'][tier] AS kind, score
