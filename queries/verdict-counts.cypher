// How many triples of each relation have each verdict?
// $source (text = null): only the triples of this source, as `kg status` names it.
MATCH (:Kg)-[t:TRIPLE]->(:Kg)
WHERE $source IS NULL OR $source IN t.sources
RETURN t.relation AS relation,
       count(CASE WHEN t.status = 'valid' THEN 1 END) AS valid,
       count(CASE WHEN t.status = 'invalid' THEN 1 END) AS invalid,
       count(CASE WHEN t.status = 'unknown' THEN 1 END) AS unknown,
       count(CASE WHEN t.status IS NULL THEN 1 END) AS unvalidated,
       count(*) AS total
ORDER BY relation
