"""`obo`, `obographs` and `triples` each fill in an `Ontology`, and `terms` applies the rules that they share.

`rdf` parses the syntaxes of RDF into triples.
"""
