import pytest

pytest.importorskip("rdflib")

PREFIXES = """@prefix : <x:> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
OWL = f"""{PREFIXES}
:tail a owl:Class; rdfs:subClassOf :limb, [ owl:onProperty :P50; owl:someValuesFrom :dog ] .
:old owl:deprecated true; rdfs:subClassOf :limb .
:P50 rdfs:label "part of" .
:paw :P50 :dog .
"""


def xml(body, doctype=""):
    return f"""<?xml version="1.0"?>{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<owl:Class rdf:about="#dog"><rdfs:subClassOf rdf:resource="#pet"/>{body}</owl:Class></rdf:RDF>"""


@pytest.mark.parametrize("name", ["a.ttl", "a.owl", "download"])
def test_skos(read, name):
    content = ':pug skos:broader :dog; skos:prefLabel "Mops"@de, "pug"@en-GB . :dog skos:narrower :pug, :boxer .'
    relations = read(f"# SKOS\n{PREFIXES}{content}", name)
    assert list(relations) == [("x:boxer", "x:dog"), ("x:pug", "x:dog")]
    assert relations.labels == {"x:pug": "pug"}


def test_owl(read):
    relations = read(OWL)
    assert list(relations) == [("x:tail", "x:limb")]
    assert relations.dropped == {"anonymous superclasses": 1, "obsolete terms": 1}


@pytest.mark.parametrize("relation", ["part_of", "x:P50"])
def test_other_relations(read, relation):
    assert list(read(OWL, relations=relation)) == [("x:paw", "x:dog"), ("x:tail", "x:dog")]


def test_ill_formed_literals_are_no_concern(read, caplog):
    assert len(read(PREFIXES + ':a skos:broader :b; :n "x"^^<http://www.w3.org/2001/XMLSchema#integer> .')) == 1
    assert not caplog.records


def test_n_triples(read):
    assert list(read("<x:a> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <x:b> .\n")) == [("x:a", "x:b")]


def test_xml_declares_its_encoding_and_keys_ignore_the_files_place(read):
    content = xml("<rdfs:label>élan</rdfs:label>").replace('"1.0"', '"1.0" encoding="ISO-8859-1"')
    relations = read(content.encode("latin-1"))
    assert list(relations) == [("file:///#dog", "file:///#pet")]
    assert relations.labels == {"file:///#dog": "élan"}


def test_imports_and_external_entities_are_not_fetched(read, write):
    imported = write(xml("").replace("dog", "cat"), "other.owl").as_uri()
    entity, definitions = write("fetched", "entity.txt").as_uri(), write("<!broken", "broken.dtd").as_uri()
    body = f'<owl:imports rdf:resource="{imported}"/><rdfs:label>dog&outside;</rdfs:label>'
    relations = read(xml(body, f'<!DOCTYPE rdf:RDF SYSTEM "{definitions}" [<!ENTITY outside SYSTEM "{entity}">]>'))
    assert len(relations) == 1 and list(relations.labels.values()) == ["dog"]
    assert relations.dropped == {"imports, which are never fetched": 1}


def test_entities_may_abbreviate(read):
    content = xml("<rdfs:label>&d;</rdfs:label>", '<!DOCTYPE rdf:RDF [<!ENTITY d "dog">]>')
    assert list(read(content).labels.values()) == ["dog"]


def test_entities_that_multiply_are_refused(refusal):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    content = xml("<rdfs:label>&e9;</rdfs:label>", f'<!DOCTYPE rdf:RDF [<!ENTITY e0 "ha">{entities}]>')
    assert "line 1: the entity 'e3' expands" in refusal(content)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (PREFIXES + ":a :b :c .\n:a nowhere:b :c .\n", {}, "line 6: this is not valid Turtle: Prefix"),
        (PREFIXES + ":a :b\n\n :c .\n" * 50 + ":a no:b :c .\n:a :b :c .", {}, "line 155: this is not valid Turtle"),
        (PREFIXES + ':a :b "' + "x" * 5000, {}, "not valid Turtle"),
        (PREFIXES + ":a :b " + "[ :b " * 5000, {}, "nested too deeply"),
        (PREFIXES + ":a :within :c .", {}, "relations= (--relation), such as 'within'"),
        (OWL, {"relations": "has_part"}, "'part of'"),
        (xml("<open>"), {}, "line 4: this is not valid RDF/XML"),
        (xml(""), {"encoding": "cp1252"}, "does not apply"),
        ('<?xml version="1.0"?><Ontology xmlns="x:"><Declaration/></Ontology>', {}, "OWL/XML"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_refusals(refusal, content, options, message):
    assert message in refusal(content, **options)


def test_defined_classes(read):
    content = """
    :b rdfs:subClassOf :a .
    :c owl:equivalentClass [ owl:intersectionOf ( :a [ owl:intersectionOf ( :b [ owl:onProperty :p ] ) ] ) ] .
    [ owl:intersectionOf ( :a :x ) ] owl:equivalentClass :d .
    :e owl:intersectionOf ( :b ) . :f rdfs:subClassOf [ owl:intersectionOf ( :a ) ] .
    :g owl:equivalentClass :a, [ owl:unionOf ( :a :b ) ] .
    :h owl:intersectionOf _:loop . _:loop <http://www.w3.org/1999/02/22-rdf-syntax-ns#rest> _:loop .
    """
    assert [child[2] + parent[2] for child, parent in read(PREFIXES + content)] == ["ba", "cb", "da", "dx", "eb", "fa"]


@pytest.mark.parametrize(("count", "pairs"), [(0, 1), (2, 2)])
def test_a_cardinality_links_only_if_it_is_not_zero(read, count, pairs):
    counted = f":a rdfs:subClassOf [ owl:onProperty :p; owl:onClass :b; owl:qualifiedCardinality {count} ] . :c :p :d ."
    assert len(read(PREFIXES + counted, relations="p")) == pairs


@pytest.mark.parametrize("relation", ["narrower", "skos:narrower", "broader"])
def test_narrower_keeps_the_child_first(read, relation):
    assert list(read(PREFIXES + ":dog skos:narrower :pug .", relations=relation)) == [("x:pug", "x:dog")]


def test_skos_xl_and_languages(read, refusal):
    content = f"""{PREFIXES}@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
    :pug skos:broader :dog; xl:prefLabel [ xl:literalForm "Mops"@de-CH ], :name; skos:altLabel "carlin"@fr, "puggy"@en;
        xl:altLabel [ xl:literalForm "Mopshund"@de ]; skos:definition "Klein."@de, "Small."@en .
    :name xl:literalForm "pug"@en . :dog skos:prefLabel "dog"@en, "chien"@fr .
    :old owl:deprecated true; <http://purl.org/dc/terms/isReplacedBy> :pug; a skos:Concept ."""
    english, german = read(content), read(content, language="DE")
    assert (english.labels["x:pug"], english.synonyms, english.definitions) == (
        "pug",
        {"x:pug": ("puggy",)},
        {"x:pug": "Small."},
    )
    assert (german.labels, german.synonyms) == ({"x:pug": "Mops", "x:dog": "dog"}, {"x:pug": ("Mopshund",)})
    assert (german.definitions, german.replacements) == ({"x:pug": "Klein."}, {"x:old": ("x:pug",)})
    assert "the labels are in de-ch, en, fr" in refusal(content, language="es")
