import pytest

pytest.importorskip("dendropy")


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


def test_several_trees(read):
    with pytest.warns(UserWarning, match="2 trees"):
        assert list(read("(a)b;\n(c)d;\n")) == [("a", "b"), ("c", "d")]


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
        ("a;", "no relations"),
    ],
)
def test_refusals(refusal, content, message):
    assert message in refusal(content, "a.nwk")


def test_branch_lengths(read):
    assert repr(read("((a:1e-3,b)c:2,d:-0.5)e:9;").lengths.tolist()) == "[2.0, 0.001, nan, -0.5]"
    assert read("(a,b)c;").lengths is None


@pytest.mark.filterwarnings("error")
def test_support_values_are_told_from_ids(read):
    assert read("((1,2)5,(3,4)6)7;")[0] == ("5", "7")
    with pytest.warns(UserWarning, match="support values"):
        read("((a,b)80.5/100,(c,d)0.9);")
