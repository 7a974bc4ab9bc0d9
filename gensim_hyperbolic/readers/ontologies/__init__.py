"""`obo`, `rdf` and `obographs` each fill in an `Ontology`. `terms` applies the rules that they share."""
