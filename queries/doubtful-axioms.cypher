// Which of an ontology's axioms does the text, or a reviewer, speak against?
// $source (text = null): only this ontology, as `kg status` names it.
// $status (status = "invalid"): `unknown` gives the axioms that have too little evidence.
MATCH (s:Kg)-[t:TRIPLE]->(o:Kg)
WHERE t.status = $status AND ($source IS NULL OR $source IN t.sources)
UNWIND t.axioms AS axiom
RETURN s.name AS subject, t.relation AS relation, o.name AS object, t.reason AS reason, axiom
ORDER BY subject, relation, object, axiom
