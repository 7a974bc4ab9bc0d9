import pytest

OBO = """format-version: 1.2
import: other.obo

[Term]
id: X:1
name: dog\\, tame ! a comment

is_a: X:0 {source="y"} ! animal
[Term]
! no blank line above
id: X:2
name: tail
is_a: X:9
relationship: BFO:0000050  X:1!dog

[Term]
id: X:9
is_obsolete: true
is_a: X:0

[Typedef]
id: BFO:0000050
name: part of
is_a: overlaps
"""


@pytest.mark.parametrize("name", ["a.obo", "download"])
def test_is_a_by_default(read, name):
    relations = read(OBO, name)
    assert list(relations) == [("X:1", "X:0")]
    assert relations.labels == {"X:1": "dog, tame"}
    assert relations.dropped == {
        "imports, which are never fetched": 1,
        "links of other relations": 1,
        "links to obsolete terms": 1,
        "obsolete terms": 1,
        "terms in no pair": 1,
    }


@pytest.mark.parametrize("relation", ["part_of", "part of", "BFO:0000050"])
def test_other_relations(read, relation):
    assert list(read(OBO, relations=relation)) == [("X:2", "X:1")]
    assert list(read(OBO, relations=["is_a", relation])) == [("X:1", "X:0"), ("X:2", "X:1")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (OBO, {"relations": "has_part"}, "has only 'is_a', 'part of'"),
        (OBO, {"child": 0}, "child= (--child) does not apply"),
        ("[Term]\nname: x\n", {}, "line 1: this term has no id"),
        ("[Term]\nid: X:1\n\nid: X:2\n", {}, "line 4: a second id"),
        ("[Term]\nid: X:1\nis_a X:2\n", {}, "line 3: this is not OBO"),
        ("[Term]\nid: X:1\nis_a:\n", {}, "line 3: is_a takes one word"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_refusals(refusal, content, options, message):
    assert message in refusal(content, "a.obo", **options)


def terms(**clauses):
    return "".join(f"[Term]\nid: {key}\n{lines.replace('; ', chr(10))}\n" for key, lines in clauses.items())


def test_texts_and_other_ids(read):
    dog = r'name: dog; def: "A \"tame\" wolf! {sic}" [ref:1]; synonym: "hound" EXACT []; exact_synonym: "cur" []'
    relations = read(
        terms(D=f"{dog}; alt_id: OLD ! merged; is_a: A", OLD="is_obsolete: true; replaced_by: D", P="is_a: OLD")
    )
    assert list(relations) == [("D", "A"), ("P", "D")]
    assert (relations.definitions, relations.synonyms) == ({"D": 'A "tame" wolf! {sic}'}, {"D": ("hound", "cur")})
    assert (relations.alt_ids, relations.replacements) == ({"D": ("OLD",)}, {"OLD": ("D",)})


def test_an_alt_id_never_takes_a_live_terms_place(read):
    assert list(read(terms(A="alt_id: B", B="is_a: R", C="is_a: B"))) == [("B", "R"), ("C", "B")]


def test_a_genus_is_a_parent_unless_other_links_imply_it(read):
    content = terms(
        B="is_a: A",
        C="is_a: B; intersection_of: A; intersection_of: part_of X",
        D="intersection_of: A; intersection_of: E",
        E="intersection_of: B",
        F="relationship: part_of B; intersection_of: A",
    )
    assert set(read(content)) == {("B", "A"), ("C", "B"), ("D", "E"), ("E", "B"), ("F", "A")}
    assert list(read(content, relations="part_of")) == [("F", "B")]


@pytest.mark.parametrize(
    ("qualifiers", "is_link"),
    [
        ('{cardinality="0"}', False),
        ("{cardinality=0}", False),
        ('{maxCardinality="2"}', False),
        ('{minCardinality="0"}', False),
        ('{all_only="true"}', False),
        ('{gci_filler="Z", gci_relation="part_of"} ! z', False),
        ('{cardinality="2"}', True),
        ('{minCardinality="1", maxCardinality="2"}', True),
        ('{all_only="true", all_some="true"}', True),
        ('{source="x, cardinality=0"}', True),
        ('! {cardinality="0"}', True),
    ],
)
def test_qualifiers(read, qualifiers, is_link):
    relations = read(terms(B=f"is_a: A; relationship: part_of C {qualifiers}"), relations=["is_a", "part_of"])
    assert (("B", "C") in relations) == is_link


def test_equivalent_terms_are_one_node(read):
    relations = read(terms(S="name: saw; is_a: T", B="name: blade; equivalent_to: S", F="is_a: B"))
    assert list(relations) == [("S", "T"), ("F", "S")]
    assert relations.alt_ids == {"S": ("B",)}
    assert relations.synonyms == {"S": ("blade",)}


def test_what_became_of_obsolete_terms(read):
    content = terms(
        A="is_a: R; alt_id: X",
        B="is_a: R; is_a: X",
        X="name: obsolete x; is_obsolete: true; replaced_by: B",
        Y="is_obsolete: true; consider: A ! a; consider: B",
        Z="is_obsolete: true",
    )
    relations = read(content)
    assert list(relations) == [("A", "R"), ("B", "R")]
    assert relations.replacements == {"X": ("B",)}
    assert relations.to_consider == {"Y": ("A", "B"), "Z": ()}
    assert relations.former_labels == {"X": ("obsolete x",)}
