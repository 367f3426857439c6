// Which concepts does a term name, in any language?
// $term (term): a preferred or alternative label.
MATCH (term:Term {name: $term})<-[l:HAS_LABEL]-(c:Concept)
WHERE term:Kg AND c:Kg
RETURN c.uri AS uri, c.label AS label, l.kind AS kind, term.lang AS lang, c.deprecated AS deprecated
ORDER BY uri, lang, kind
