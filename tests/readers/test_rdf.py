import json

import pytest

from gensim_hyperbolic.readers import text
from gensim_hyperbolic.readers.containers.documents import load_json
from gensim_hyperbolic.readers.ontologies.rdf import is_json_ld, read_json_ld
from gensim_hyperbolic.readers.origin import Origin

rdflib = pytest.importorskip("rdflib")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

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
    assert relations.dropped == {"links of other relations": 2, "obsolete terms": 1}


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
        ('<?xml version="1.0"?><shop><category id="1"><category id="2"/></category></shop>', {}, "export it as CSV"),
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


def letters(relations):
    return " ".join(child[2:] + parent[2:] for child, parent in relations)


@pytest.mark.parametrize(
    "content",
    [
        ":b skos:broaderTransitive :a . :c skos:broaderTransitive :b .",
        ":b skos:broaderTransitive :a, :b . :c skos:broaderTransitive :a, :b .",
        ":a skos:narrowerTransitive :b, :c . :c skos:broader :b .",
        ":b skos:broader :a . :c skos:broader :b; skos:broaderTransitive :a, :b .",
        ":p rdfs:subPropertyOf skos:broader . :q rdfs:subPropertyOf :p . :b :p :a . :c :q :b .",
        ":p rdfs:subPropertyOf skos:narrower . :a :p :b . :c skos:broader :b .",
        ":p rdfs:subPropertyOf rdfs:subClassOf . :q owl:inverseOf :p . :b :p :a . :b :q :c .",
        "skos:broader owl:equivalentProperty :p . :b :p :a . :c :p :b .",
        ":p rdfs:subPropertyOf skos:broaderTransitive . :b :p :a . :c :p :a, :b .",
        "skos:broader rdfs:subPropertyOf skos:broaderTransitive, :p . :b skos:broader :a . :a :p :c; skos:related :c ."
        ":b <http://purl.org/iso25964/skos-thes#narrowerGeneric> :c .",
    ],
)
def test_properties_that_mean_broader(read, content):
    assert letters(read(PREFIXES + content)) == "ba cb"


def test_a_property_can_be_chosen_by_its_own_name_or_its_superpropertys(read):
    content = (
        PREFIXES + ":p rdfs:subPropertyOf skos:broader . :b skos:broader :a . :c :p :b; skos:broaderTransitive :a ."
    )
    assert letters(read(content, relations="p")) == "cb"
    assert letters(read(content, relations="skos:broader")) == "ba cb"
    assert letters(read(content, relations="broaderTransitive")) == "ca"


def test_links_that_are_left_out_are_counted(read):
    content = """:b skos:broader :a, "text", []; skos:related :z; a skos:Concept .
    :c skos:broader :b; skos:broaderTransitive :a; rdfs:subClassOf [ owl:complementOf :z ] ."""
    assert read(PREFIXES + content).dropped == {
        "links with text or an unnamed node at one end": 2,
        "links of other relations": 1,
        "links that others imply": 1,
        "anonymous superclasses": 1,
    }


@pytest.mark.parametrize(
    "equal",
    [
        ":B owl:equivalentClass :S .",
        ":S owl:equivalentClass :B; rdfs:subClassOf :B .",
        ":X owl:equivalentClass :B . :X owl:sameAs :S .",
    ],
)
def test_equivalent_classes_are_one_node(read, equal):
    relations = read(f'{PREFIXES}{equal} :S rdfs:subClassOf :T . :F rdfs:subClassOf :B . :B rdfs:label "blade" .')
    assert letters(relations) == "FS ST"
    assert "x:B" in relations.alt_ids["x:S"]
    assert relations.labels == {"x:S": "blade"}
    assert relations.dropped == {"terms merged into an equivalent one": len(relations.alt_ids["x:S"])}


def test_classes_without_members_stay_apart(read):
    content = ":b owl:equivalentClass owl:Nothing; rdfs:subClassOf :a . :c owl:equivalentClass owl:Nothing ."
    assert letters(read(PREFIXES + content + ":c rdfs:subClassOf :a .")) == "ba ca"


@pytest.mark.parametrize("content", [xml(""), PREFIXES + ":b skos:broader :a ."], ids=["xml", "turtle"])
def test_the_size_has_a_limit(refusal, monkeypatch, content):
    monkeypatch.setattr(text, "SIZE_LIMIT", 100)
    monkeypatch.setattr("gensim_hyperbolic.readers.ontologies.rdf.SIZE_LIMIT", 100)
    assert "at most 100 " in refusal(content)


SKOS = "http://www.w3.org/2004/02/skos/core#"
CONTEXT = {"@version": 1.1, "skos": SKOS, "id": "@id", "up": {"@id": "skos:broader", "@type": "@id"}}
NODES = [{"id": "x:b", "up": "x:a"}, {"id": "x:c", "up": ["x:b"]}]
JSON_LD = {
    "expanded": [{"@id": f"x:{child}", SKOS + "broader": [{"@id": f"x:{parent}"}]} for child, parent in ("ba", "cb")],
    "graph": {"@context": CONTEXT, "@graph": NODES},
    "named graph": {"@context": [None, CONTEXT], "@id": "x:scheme", "@graph": NODES},
    "a context each": [{"@context": CONTEXT, **node} for node in NODES],
    "nested": {"@context": {"@vocab": SKOS}, "@id": "x:a", "narrower": {"@id": "x:b", "narrower": [{"@id": "x:c"}]}},
    "reversed": {
        "@context": {"children": {"@reverse": SKOS + "broader"}},
        "@id": "x:a",
        "children": [{"@id": "x:b", "children": [{"@id": "x:c"}]}],
    },
}


@pytest.mark.parametrize("form", JSON_LD)
def test_json_ld(write, form):
    with text.open_text(write(json.dumps(JSON_LD[form])), "utf-8") as file:
        loaded = load_json(file)
    for document in (JSON_LD[form], loaded):
        assert is_json_ld(document)
        assert letters(read_json_ld(document, Origin("a.json"))) == "ba cb"


@pytest.mark.parametrize("options", [{}, {"auto_compact": True}])
def test_json_ld_gives_what_turtle_gives(read, options):
    turtle = OWL + ':tail rdfs:label "Schwanz"@de, "tail"@en . :c owl:equivalentClass [ owl:intersectionOf ( :a ) ] .'
    document = json.loads(rdflib.Graph().parse(data=turtle).serialize(format="json-ld", **options))
    choices = {"relations": ["is_a", "part_of"], "language": "de"}
    found = read_json_ld(document, Origin("a.json"), **choices)
    assert list(found) == list(read(turtle, **choices))
    assert len(found) == 4
    assert found.labels == {"x:tail": "Schwanz"}


@pytest.mark.parametrize("document", [[], "@context", [["a", "b"]], {"@id": "1", "children": [{"@id": "2"}]}])
def test_other_json_is_not_json_ld(document):
    assert not is_json_ld(document)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda address: {"@context": address, "@graph": NODES},
        lambda address: {"@context": (CONTEXT, [address]), "@graph": NODES},
        lambda address: {"@context": {"@import": address}, "@graph": NODES},
        lambda address: {"@context": {"p": {"@id": "x:p", "@context": address}}, "p": NODES},
        lambda address: [{"@id": "x:z", "x://p": [{"@context": address, **NODES[0]}]}],
    ],
)
def test_no_context_is_fetched(write, wrap):
    address = write(json.dumps({"@context": CONTEXT}), "context.jsonld").as_uri()
    with pytest.raises(ValueError, match=r"a\.json: .*never fetched; put that document's context in place"):
        read_json_ld(wrap(address), Origin("a.json"))


@pytest.mark.parametrize("field", ["@id", "id", "up"])
def test_json_ld_that_would_lose_a_node_is_refused(field):
    with pytest.raises(ValueError, match="'x:sea lion' is no IRI"):
        read_json_ld({"@context": CONTEXT, "@graph": [*NODES, {field: "x:sea lion"}]}, Origin("a.json"))
