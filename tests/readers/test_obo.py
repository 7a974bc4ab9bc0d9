import pytest

pytest.importorskip("obonet")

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
