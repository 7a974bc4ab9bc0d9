import csv
import io
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic.readers import read_relations
from gensim_hyperbolic.readers.containers.cells import split_line

from .advised import advised, read_as_advised

pytestmark = pytest.mark.filterwarnings("error")

PAIRS = [("pug", "dog"), ("dog", "pet")]


@pytest.mark.parametrize(
    "content",
    [
        "pug dog\n  dog   pet  \n",
        '"pug" "dog"\n"dog" pet\n',
        "pug|dog\ndog|pet",
        "pug\tdog\rdog\tpet\r",
        "pug,dog,\ndog,pet,\n,,\n",
        ",pug,dog\n,dog,pet\n",
        '"pug" , "dog"\n"dog","pet"\n',
        "0\tpug\tdog\n1\tdog\tpet\n",
        "Pets\n\npug\tdog\ndog\tpet\n",
        '# it said,"woof\n#generated\n% more\npug,dog\n#end\ndog,pet\n',
        "# parent\tchild\ndog\tpug\npet\tdog\n",
        "#parent,child\ndog,pug\npet,dog\n",
        "sep=;\nChild;Parent\npug;dog\ndog;pet\n",
        "A\nB\nC\nD\nE\nchild,parent\npug,dog\ndog,pet\n",
        "Manager,Ann,\n,,\nchild,parent,\npug,dog,\ndog,pet,\n",
        "Exported,today\n\nchild,parent\npug,dog\ndog,pet\n",
        "child,parent\npug,dog\n\ufeffchild,parent\ndog,pet\n",
        ",child,parent\n0,pug,dog\n1,dog,pet\n",
        "#,child,parent\n1,pug,dog\n2,dog,pet\n",
        "Hypernym\tHyponym\ndog\tpug\npet\tdog\n",
        "Target,Source,Label\ndog,pug,x\npet,dog,x\n",
        "Category,Subcategory\ndog,pug\npet,dog\n",
        "Parent ID,Animal\ndog,pug\npet,dog\n",
        "parent_tax_id,rank,tax_id\ndog,1,pug\npet,2,dog\n",
        "id,name,parent\n1,pug,dog\n2,dog,pet\n",
        "id,animal,parent\n1,pug,dog\n2,dog,pet\n",
        "child,parent\n(text),(code)\npug,dog\ndog,pet\n",
        "legs,parent,animal\n4,dog,pug\n4,pet,dog\n",
        "child\tparent\tnotes\npug\tdog\ndog\tpet\tloyal\n",
        'child,parent,notes\npug,dog,"small,\n# flat, ""cute"", loud"\ndog,pet,\n',
    ],
)
def test_layouts_that_need_no_option(read, content):
    relations = read(content)
    assert (list(relations), relations.labels) == (PAIRS, {})


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("child,parent\ndog,pug\npet,dog\n", {"child": "parent", "parent": "child"}),
        ("child,parent,x\ndog,pug,1\npet,dog,1\n", {"child": "PARENT"}),
        ("dog,pug\npet,dog\n", {"child": 1}),
        ("dog,pug\npet,dog\n", {"parent": "0"}),
        ("Title,,\nx,Wide,Narrow\n1,dog,pug\n1,pet,dog\n", {"child": "narrow", "parent": "wide"}),
        ("Title\nparent,animal\ndog,pug\npet,dog\n", {"header": True}),
        ("#a,b\npug,dog\ndog,pet\n", {"header": True}),
        ("1,0\npug,dog\ndog,pet\n", {"child": "1", "parent": "0", "header": True}),
        ("pug:dog\ndog:pet\n", {"delimiter": ":"}),
        ("pug\tdog\ndog\tpet\n", {"delimiter": "\\t"}),
    ],
)
def test_options(read, content, options):
    assert list(read(content, **options)) == PAIRS


def test_digits_are_positions_without_a_header(read):
    assert list(read("1 0\n2 1\n", child="1", parent="0")) == [("0", "1"), ("1", "2")]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ('"Heroes" (album)\tx\n', '"Heroes" (album)'),
        ('14" pizza,x\n', '14" pizza'),
        ('"a, ""b""",x\n', 'a, "b"'),
        ('"#1",x\n', "#1"),
        ("Smith, J;x\n", "Smith, J"),
        ("a,b\tx\n", "a,b"),
        ("a\xa0b x\n", "a\xa0b"),
        ("(a) b\tx\n", "(a) b"),
        ("a > b\tx\n", "a > b"),
        ("<a> x\n", "<a>"),
        ("76A>T x\n", "76A>T"),
    ],
)
def test_a_key_is_the_cells_text(read, content, first):
    assert list(read(content)) == [(first, "x")]


def test_labels_and_weights(read):
    relations = read('Name,ID,Parent_ID,Weight\nPets,1,,\n"Good\ndogs",2,1,2e0\n,3,1,0\nAlone,4,,\n', weight=3)
    assert list(relations) == [("2", "1"), ("3", "1")]
    assert relations.labels == {"1": "Pets", "2": "Good dogs"}
    assert relations.weights.tolist() == [2, 0] and relations.weights.dtype == "float64"
    assert relations.dropped["roots with nothing below them"] == 1
    chosen = read("pug dog 0.5 Pug\ndog pet 3 Dog\n", weight=2, label="3")
    assert (list(chosen), chosen.weights.tolist(), chosen.labels) == (PAIRS, [0.5, 3], {"pug": "Pug", "dog": "Dog"})


def test_labels_and_weights_can_be_turned_off(read):
    relations = read("id,parent,name,weight\nP2,P1,Pug,8 kg\n", label="", weight="")
    assert (len(relations), relations.labels, relations.weights) == (1, {}, None)


@pytest.mark.parametrize("weight", ["-1", "heavy", "", "nan", "inf", "0,5"])
def test_bad_weights(refusal, weight):
    assert "line 3: a weight must be" in refusal(f"child;parent;weight\na;b;1\nb;c;{weight}\n")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\nSmith, J,b\nc,b\n", {}, "line 2: expected 2 cells but found 3"),
        ("a b\nsea lion b\nc b\n", {}, "line 2: expected 2 cells but found 3"),
        ("a c\nb\tc\nd\tc\n", {}, "line 1: expected 2 cells but found 1"),
        ("a,b\n,b\n", {}, "line 2: the child of 'b' is empty"),
        ('a\tb\n"12 pizza\tb\n14"\tb\n', {}, "line 2: a cell starts with a quote"),
        ('id,name,parent\n1,"12 pizza,3\n2,14",3\n', {}, "line 2: a cell starts with a quote"),
        ('a,b\nc,"b\n', {}, "line 2: a cell starts with a quote"),
        ("a\nb\n", {}, "--delimiter"),
        ("1,2,1\n2,3,2\n1,3,5\n", {}, "--weight"),
        ("1,Pets,\n2,Dogs,1\n", {}, "--child"),
        ("id,parent,parent_2\nb,a,\nc,a,b\n", {}, "a name repeats"),
        ("a\tx\n# of b\tx\n", {}, "line 2: this starts like a comment"),
        ("id,parent\n1,\n2,#REF!\n", {}, "line 3: a cell has the error #REF!"),
        ("id,parent\n123456789012,\n5,1.23457E+11\n", {}, "line 3: the id 1.23457E+11 was stored as a float"),
        ("child,parent\npug,dog\ndog,None\nrose,plant\n", {}, "line 3: the parent 'None' may be a name"),
        ("id,name,parent\n1,A,\n2,b,1\n2,c,1\n", {}, "line 4: the id '2' stands for 'b' and for 'c'"),
        ("Title\n" * 31 + "child,parent\npug,dog\n", {}, "at most 30 title and header rows"),
        ('child,parent,note\na,b,"' + "word\n" * 30_000 + '"\n', {}, "at most 131,072 characters"),
        ("child,kind,parent\na,x,b\n", {"where": {"kind": "y"}}, "the column 'kind' has ['x']"),
        ("child,parent,parent\na,b,c\n", {}, "a name repeats"),
        ("a,b\n", {"child": 2}, "child= (--child) is 2"),
        ("a,b\n", {"child": -1}, "child= (--child) is -1"),
        ("a,b\nc,d\n", {"parent": "x"}, "parent= (--parent) is 'x', which is none of the columns 0 'a', 1 'b'"),
        ("a,b\n", {"child": 0, "parent": 0}, "the same one"),
        ("a,b\n", {"child": "a", "header": False}, "--no-header"),
        ("a,b\n", {"relations": "part_of"}, "relations= (--relation) does not apply"),
        ("id,name,parent\n", {}, "no relations in the file"),
        ("x," * 5000 + "\n", {}, "4,981 more"),
        ("x," * 20_000 + "\n", {}, "at most 20,000 columns"),
        (("# " + "x" * 998 + "\n") * 4000 + "a,b\n", {}, "at most 4,000,000 characters of comments"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(refusal, content, options, message):
    assert message in refusal(content, **options)


def written(relations):
    return " ".join(f"{child}<{parent}" for child, parent in relations)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("#tag\tx\nb\tx\n", "#tag<x b<x"),
        ("#a,#x\n#b,#x\n", "#a<#x #b<#x"),
        ("a,x\n# dogs, and cats\nb,x\n", "a<x b<x"),
        ("source,target\nfrom node,to node\n1,2\n2,3\n", "1<2 2<3"),
        ("\xe9\tx\nb\te\u0301\n", "\xe9<x b<\xe9"),
        ("V1,V2\nW-2,W-1\nW-3,W-2\n", "W-2<W-1 W-3<W-2"),
        ("0,1\nb,a\nc,b\n", "b<a c<b"),
        ("protein1,protein2,score\nb,a,4\nc,b,7\n", "b<a c<b"),
        ("boss,worker\na,b\na,c\nb,d\nb,e\n", "b<a c<a d<b e<b"),
        ("no,who,job,mgr,pay\n39,A,CEO,,50\n98,B,MANAGER,39,28\n82,C,MANAGER,39,24\n", "98<39 82<39"),
        # Whole numbers
        ("id,parent\n2,1\n3,2.0\n", "2<1 3<2"),
        ("id,parent\n2.0,1.0\n3.00,2\n", "2<1 3<2"),
        ("id,parent\n100000,\n7,1e+05\n", "7<100000"),
        ("2.000000000e+00 1.000000000e+00\n1.234560000e+05 2.000000000e+00\n", "2<1 123456<2"),
        ("id,parent\n01,\n02,1\nx,2.0\n", "02<01 x<02"),
        ("id,parent\n1,\n1.0,1\n1.1,1.0\n", "1.0<1 1.1<1.0"),
        ("child,parent\n1.0,1\n1.1,1\n", "1.0<1 1.1<1"),
        ("001,1\n001,2\n002,1\n002,2\n", "001<1 001<2 002<1 002<2"),
        # Markers
        ("id,parent\n1,0.0\n2,1.0\n", "2<1"),
        ("id,parent\n1,-999\n2,1\n", "2<1"),
        ('[{"id": 1, "parent_id": false}, {"id": 2, "parent_id": [1, "Tools"]}]', "2<1"),
        ("id,parent\na,None\nb,a\n", "b<a"),
        ("id,parent\na,00000000-0000-0000-0000-000000000000\nb,a\n", "b<a"),
        ("id,parent\nnull,\nb,null\n", "b<null"),
        ("1,Home,0\n2,Pots,1\n3,Pans,1\n", "2<1 3<1"),
        ("1 0\n2 0\n3 1\n", "1<0 2<0 3<1"),
        ("child,parent\n1,0\n2,1\n", "1<0 2<1"),
        ("child,parent\n-2,-1\n-3,-2\n", "-2<-1 -3<-2"),
        ("child,parent\nUS,NA\nCA,NA\nFR,EU\n", "US<NA CA<NA FR<EU"),
        # Several parents
        ("id,parent\na,x\nb,x\nc,a; b\n", "a<x b<x c<a c<b"),
        ('id,parent\n1,\n2,1\n3,"1,2"\n', "2<1 3<1 3<2"),
        ("id,parents\na,[]\nb,['a']\nc,\"['a', 'b']\"\n", "b<a c<a c<b"),
        ('child,parent\nFood,"Food, Drink"\nDrink,"Food, Drink"\n', "Food<Food, Drink Drink<Food, Drink"),
        ("child,parent\nb,A/V\nA,b\nV,b\n", "b<A/V A<b V<b"),
        ("child,parent\na;1,x\nb,x\nc,x\nd,b;c\n", "a;1<x b<x c<x d<b d<c"),
        ("child,parent\na|b,x\nc,x|y\n", "a|b<x c<x|y"),
    ],
)
def test_keys_are_cleaned(write, content, expected):
    assert written(read_as_advised(write(content))) == expected


def test_a_header_whose_words_are_keys(write):
    assert advised(write("employee\tmanager\nmanager\tperson\nclerk\temployee\n")) == {"header": False}


@pytest.mark.parametrize(
    ("header", "has_weights"),
    [
        ("child,parent,weight,label", True),
        ("source,target,weight,label", True),
        ("id,parent,weight,x", False),
        ("child,parent,weight,price", False),
    ],
)
def test_a_weight_is_the_links_unless_the_rows_are_things(read, header, has_weights):
    rows = "\nb,a,2,y\nc,b,3,z\n"
    assert (read(header + rows).weights is not None) == has_weights
    assert (read(header.replace("weight", "length") + rows).lengths is not None) == has_weights


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("b is_a a\nc is_a b\nd is_a b\nd has e\n", {"child": 0, "parent": 2, "where": {1: "is_a"}}),
        ("head,relation,tail\nb,_hypernym,a\nc,_hypernym,b\nc,_has_part,e\n", {"where": {"relation": "_hypernym"}}),
        ("child,parent,rel\nb,a,is_a\nc,b,Is a\nc,e,has\n", {"where": {"rel": ["is_a", "Is a"]}}),
        ("child,parent,type\nb,a,kind\nc,b,kind\nc,e,made\n", {"where": {"type": "kind"}}),
        ("child,parent,active\nb,a,true\nc,b,true\nc,e,false\n", {"where": {"active": "true"}}),
    ],
)
def test_links_of_several_types(write, content, options):
    assert advised(write(content)) == options
    assert "e" not in read_relations(write(content), **options).nodes
    assert "e" in read_relations(write(content), **options | {"where": {}}).nodes


def test_the_types_of_nodes_choose_no_rows(read):
    assert written(read("id,parent,type,active\na,,folder,1\nb,a,folder,0\nc,b,file,1\n")) == "b<a c<b"


def test_where_takes_several_values_of_any_type(read):
    relations = read("child,parent,kind,on\nb,a,x,1\nc,a,y,1\nd,a,z,1\ne,a,x,0\n", where={"kind": ["x", "y"], 3: 1})
    assert (written(relations), relations.dropped["rows that where= does not choose"]) == ("b<a c<a", 2)


@pytest.mark.parametrize(
    "content",
    ["a b\nterm ancestor\nb c\n", "node1 node2\nnode3 node2\nnode4 node3\n", "child_a parent_a\nb parent_a\nc b\n"],
)
def test_keys_that_resemble_names_are_no_header(read, content):
    assert len(read(content)) == 3


def test_line_numbers_hold_in_a_long_file(refusal):
    rows = 'child,parent,note\na,b,"two\nlines"\n' + "a,b,\n" * 50_000
    assert "line 50004:" in refusal(rows + "a\n")
    assert "line 50004:" in refusal(rows.encode() + b"\xe9,b,\n")


def test_rows_are_not_held_as_objects(write):
    path = write("".join(f"child {row % 1000}\tparent {row % 7}\n" for row in range(100_000)))
    tracemalloc.start()
    count = len(read_relations(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * count  # a tuple alone takes 56 bytes


KEYS = st.text('abé ,;|"\t>', min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(KEYS, KEYS), min_size=1, max_size=6), st.sampled_from("\t,;"), st.booleans())
def test_reads_what_csv_writes(tmp_path_factory, pairs, delimiter, quote_all):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([("child", "parent"), *pairs])
    assert [tuple(split_line(line, delimiter)) for line in out.getvalue().splitlines()[1:]] == pairs
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(out.getvalue().encode())
    assert list(read_relations(path, separator="\0")) == pairs
