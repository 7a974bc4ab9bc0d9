import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic import read_relations
from gensim_hyperbolic.readers.newick import read_newick
from gensim_hyperbolic.readers.origin import Unclear
from gensim_hyperbolic.readers.text import open_text

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("name", ["a.nwk", "a.tre", "download"])
def test_names_lengths_and_comments(read, name):
    relations = read("[&R] (('it''s (a)':1e-3[&x={1,2}], Canis_lupus [c]:2)dog:[c]1,\n Felis catus,',')pet;\n", name)
    assert list(relations) == [
        ("dog", "pet"),
        ("it's (a)", "dog"),
        ("Canis_lupus", "dog"),
        ("Felis catus", "pet"),
        (",", "pet"),
    ]


def test_generated_keys(read):
    relations = read("((a,),a,a@2);")
    assert relations.nodes == ["node@1", "node@0", "a@2@", "node@3", "a@4", "a@2"]
    assert relations.labels == {"a@2@": "a", "a@4": "a"}


def test_trees_of_different_leaves_are_a_forest(read):
    assert list(read("(a)b;\n(c)d;\n")) == [("a", "b"), ("c", "d")]


def test_one_of_several_trees_must_be_chosen(write):
    path = write("[&U] ((a:1,b:2)x:3,c:4)r;\n[&U] ((a:5,c:6):7,b:8);\n", "a.nwk")

    def read(**options):
        with open_text(path, "utf-8") as text:
            return read_newick(text, **options)

    with pytest.raises(Unclear, match=r"2 trees share leaves, such as 'a'.*tree= \(--tree\)") as caught:
        read()
    assert caught.value.guesses == [{"tree": 0}]
    assert list(read(tree=0)) == [("x", "r"), ("a", "x"), ("b", "x"), ("c", "r")]
    second = read(tree=1)
    assert list(second) == [("node@1", "node@0"), ("a", "node@1"), ("c", "node@1"), ("b", "node@0")]
    assert second.lengths.tolist() == [7, 5, 6, 8]
    assert second.dropped == {"other trees": 1}
    for tree in (2, -1, True, "first"):
        with pytest.raises(ValueError, match="the file has 2, counted from 0"):
            read(tree=tree)


def test_depth_and_line_length_have_no_limit(read):
    assert len(read("(" * 5000 + "a" + ",b)" * 5000 + ";")) == 10_000
    assert len(read(f"(a[{'x' * 1_100_000}],b);")) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("((a,b),\nc;", "line 2: the tree ends before"),
        ("((a,b),c", "the file ends before"),
        ("(a,b));", "')' is out of place"),
        ("(a,b)(c,d);", "'(' is out of place"),
        ("(a:1 b:2);", "'b' is out of place"),
        ("(a,b); more", "'more' follows the end"),
        ("(GO:one,b);", "a branch length must be a number"),
        ("(a,\n'b);", "line 2: a quoted name never ends"),
        ("(GO:0005634,b);", "put a name with a colon in single quotes"),
        ("(a:1:high,b);", "must be a number, not 'high'"),
        ("(a,\n\nb[note);", "line 3: a comment never ends"),
        ("a;", "no relations"),
    ],
)
def test_refusals(refusal, content, message):
    assert message in refusal(content, "a.nwk")


def test_branch_lengths(read):
    assert repr(read("((a:1e-3,b)c:2,d:-0.5)e:9;").lengths.tolist()) == "[2.0, 0.001, nan, -0.5]"
    assert read("(a,b)c;").lengths is None


def test_the_first_of_several_numbers_is_the_length(read):
    relations = read("((a:1:95:0.3,b::80)c:4::1,d:)e;")
    assert repr(relations.lengths.tolist()) == "[4.0, 1.0, nan, nan]"
    assert relations.dropped == {"numbers after a branch length": 4}


def test_a_hybrid_is_one_node_with_two_parents(read):
    relations = read("((a,(b)x#H1:1::0.7)l,(#H1:2::0.3,c)m)r;")
    assert [parent for child, parent in relations if child == "x#H1"] == ["l", "m"]
    assert len(relations.nodes) == 7


@pytest.mark.parametrize("name", ["[a]'U minor'", "[a[b]c] [it's] 'U minor'[d]", '"U minor"', "U [a] minor"])
def test_comments_around_a_name(read, name):
    assert read(f"({name}:1,O'Brien)top;").nodes == ["U minor", "top", "O'Brien"]


@pytest.mark.parametrize(
    ("first", "second", "root"),
    [
        ("97", "64", ""),
        ("99", "100", "100"),
        ("45", "30", ""),
        ("0.98", "1", ""),
        ("1", "1", ""),
        ("1.0", "9.5E-1", "1.0"),
        ("1000", "873", ""),
        ("80.5/100", "0/41", ""),
        ("-/95", "88/*", ""),
        ("97%", "64%", ""),
        ("'[q1=0.9;q2=0.1]'", "'[q1=1.0;q2=0.0]'", ""),
    ],
)
def test_support_values_are_no_keys(read, first, second, root):
    content = f"((a,b){first}:1,(c,d){second}:1){root};"
    relations = read(content)
    assert set(relations.nodes) == {*"abcd", "node@0", "node@1", "node@4"}
    assert relations.dropped == {"support values": 2 + bool(root)}
    assert not read(content, support=False).dropped


@pytest.mark.parametrize(
    ("content", "inner"),
    [
        ("((a,b)'98.0:g__Orr',(c,d)'100.0:f__Abb; g__Pel')d__Top;", {"g__Orr", "f__Abb; g__Pel", "d__Top"}),
        ("((a,b)Node2/80.5/99,(c,d)Node3/100/100)Node1;", {"Node1", "Node2", "Node3"}),
        ("((a,b)95,(c,d)Cats,(e,f)Dogs)Pets;", {"node@1", "Cats", "Dogs", "Pets"}),
        ("((1,2)0.9,(3,4)0.8);", {"node@0", "node@1", "node@4"}),
        ("((1,2)5,(3,4)6)7;", {"5", "6", "7"}),
        ("((a,b)1,(c,d)2);", {"1", "2", "node@0"}),
        ("((a,b)10,(c,d)20)30;", {"10", "20", "30"}),
        ("((a,b)1.1,(c,d)1.2)1;", {"1.1", "1.2", "1"}),
        ("((a,b)543,(c,d)1224)2;", {"543", "1224", "2"}),
        ("((a,b)2,(c,d)2759);", {"2", "2759", "node@0"}),
    ],
)
def test_names_and_ids_of_inner_nodes_stay(read, content, inner):
    assert {parent for _, parent in read(content)} == inner


@pytest.mark.parametrize("content", ["((1,2)97,(3,4)64);", "((a,b)97,(c,d)64)81;", "((a,b)101,(c,d)97);"])
def test_numbers_that_could_be_support_or_ids(read, refusal, content):
    assert "support=True (--support)" in refusal(content)
    assert "97" in read(content, support=False).nodes
    assert "97" not in read(content, support=True).nodes


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.data())
def test_a_random_tree_is_read_back(tmp_path_factory, data):
    names = data.draw(st.lists(st.text("ab_'\"(),:;[] é", min_size=1), min_size=2, max_size=12, unique=True))
    names = [f"<{name}>" for name in names]
    parents = [None] + [data.draw(st.integers(0, node - 1)) for node in range(1, len(names))]
    lengths = [data.draw(st.floats(0, 1e9)) for _ in names]
    gap = data.draw(st.sampled_from(["", " ", "\r\n", "[&x={1,2}]"]))

    def written(node):
        children = ",".join(written(child) for child, parent in enumerate(parents) if parent == node)
        quoted = names[node].replace("'", "''")
        return f"{children and f'({children})'}{gap}'{quoted}'{gap}:{gap}{lengths[node]!r}{gap}"

    path = tmp_path_factory.mktemp("tree") / "a.nwk"
    path.write_text(written(0) + ";", encoding="utf-8")
    relations = read_relations(path)
    expected = {(names[node], names[parents[node]]): lengths[node] for node in range(1, len(names))}
    assert dict(zip(relations, relations.lengths, strict=True)) == expected
