"""The rules of each shape, on text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic import PoincareModel, read_relations
from gensim_hyperbolic.readers.shapes.codes import _by_beginnings

from .advised import advised

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def leaves(relations):
    """The keys that are no parents, with / between the names of a path."""
    return sorted(key.replace(" > ", "/") for key in set(relations.nodes) - {parent for _, parent in relations})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("A,b,c\nA,b,d\nA,b,d\nE,b,\n", ["A/b/c", "A/b/d", "E/b"]),
        ("A,b,c\n,,d\n,e,\n,,f\nG,h,\n", ["A/b/c", "A/b/d", "A/e/f", "G/h"]),
        ("A,,\n\n,b,\n,,c\n,,d\n", ["A/b/c", "A/b/d"]),
        ("A\nA,b\nA,b,c\n", ["A/b/c"]),
        ("A,b,c\nD,,e\nA,x,\n", ["A/b/c", "A/x", "D/e"]),
        ("A,b,c\nA,,d\n", ["A/b/c", "A/d"]),
        ("A,b,NA\nA,c,d\n", ["A/b", "A/c/d"]),
        ("A,NULL,c\nA,-,-\nA,e,\\N\n", ["A/c", "A/e"]),
        ("A,b,c\nNA,NA,d\nNA,e,NA\n", ["A/b/c", "A/b/d", "A/e"]),
        ("A,None,None\nA,b,None\n", ["A/b"]),
        ("A,b,None\nA,b,Red\n", ["A/b/None", "A/b/Red"]),
        ("World,Africa,NA\nWorld,Africa,ZA\n", ["World/Africa/NA", "World/Africa/ZA"]),
        ("1,11.0,\n1,12.0,121.0\n", ["1/11", "1/12/121"]),
        ("A,b,c\nA,g__,d\n", ["A/b/c", "A/d"]),
        ("Our shop,,\n,,\nL1;L2;L3\nA;b, x;c\n".replace(",,", ";;"), ["A/b, x/c"]),
        ("Kingdom\tPhylum\tClass\nA\tb\tc\n", ["A/b/c"]),
        ("Family,Group,Class\nFamily,Group,x\n", ["Family/Group/Class", "Family/Group/x"]),
    ],
)
def test_levels(read, content, expected):
    assert leaves(read(content, levels=[0, 1, 2])) == expected


def test_a_row_of_unknown_words_above_levels(write):
    assert advised(write("Wide,Mid,Fine\nA,b,c\nA,b,d\n"), levels=[0, 1, 2]) == {"levels": [0, 1, 2], "header": True}


def test_markers_for_an_empty_level_can_be_named(read):
    assert leaves(read("A,b,NA\nA,c,?\n", levels=[0, 1, 2], missing="?")) == ["A/b/NA", "A/c"]


@pytest.mark.parametrize(
    "header", ["Class,Class Title,Type,Type Title", "ClassCode,ClassName,TypeCode,TypeName", "L1 id,L1,L2 id,L2"]
)
def test_each_level_takes_its_title(read, header):
    relations = read(f"{header}\n1,Pots,11,Woks\n,,12,Pans\n", levels=[0, 2])
    assert relations.labels == {"1": "Pots", "1 > 11": "Woks", "1 > 12": "Pans"}


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("1,A\n2,A > b\n", {"child": 0, "path": 1}, [("2", "1")]),
        (
            "x,A;b\ny,A;b;s__\nz,A;;\n",
            {"child": 0, "path": 1, "separator": ";"},
            [("x", "A > b"), ("A > b", "A"), ("y", "A > b"), ("z", "A")],
        ),
        ("/Big cats/Snow leopard/\n", {"path": 0, "separator": "/"}, [("Big cats > Snow leopard", "Big cats")]),
        ("Category\nA b;c\nA b;d\n", {"path": 0, "separator": ";"}, [("A b > c", "A b"), ("A b > d", "A b")]),
        ('path,n\n"A,b",1\n', {"path": "path", "separator": ","}, [("A > b", "A")]),
        ('x;"A;b"\ny;A\n', {"child": 0, "path": 1, "separator": ";"}, [("x", "y")]),
        ("a/b\n", {"format": "paths", "separator": "/"}, [("a > b", "a")]),
    ],
)
def test_a_path_column(read, content, options, expected):
    assert list(read(content, **options)) == expected


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ("1 1.1 1.10 1.1.1 10 2.1", "1.1<1 1.10<1 1.1.1<1.1"),
        ("IAB1 IAB10 IAB1-1 IAB10-2", "IAB1-1<IAB1 IAB10-2<IAB10"),
        ("11 111 11111 12", "111<11 11111<111"),
        ("31-33 311 3111 339 34 341", "311<31-33 3111<311 339<31-33 341<34"),
        (
            "A00-B99 A00-A09 A00 A00.1 B20-B20 B20 B50",
            "A00-A09<A00-B99 A00<A00-A09 A00.1<A00 B20-B20<A00-B99 B20<B20-B20 B50<A00-B99",
        ),
        ("3 31-33 311", "31-33<3 311<31-33"),
        ("01 01-1 01-11 05", "01-1<01 01-11<01"),
        ("01 01-01 01-02 02", "01-01<01 01-02<01"),
        ("1 1.1 1.2 1.11", "1.1<1 1.2<1 1.11<1"),
        ("A A.1 A.10 A.11", "A.1<A A.10<A A.11<A"),
        ("01 01.1 01.11 01.12 01.2", "01.1<01 01.11<01.1 01.12<01.1 01.2<01"),
        ("250 250.0 250.00 250.01", "250.0<250 250.00<250.0 250.01<250.0"),
        ("1000 1100 1110 1111 1200", "1100<1000 1110<1100 1111<1110 1200<1000"),
        ("11-0000 11-1000 11-1010 11-1011", "11-1000<11-0000 11-1010<11-1000 11-1011<11-1010"),
        ("11-0000 11-9000 11-9010 11-9110", "11-9000<11-0000 11-9010<11-9000 11-9110<11-9000"),
        ("30000000-9 31000000-6 31100000-7 31110000-0", "31100000-7<31000000-6 31110000-0<31100000-7"),
        ("100000 101000 101001 101010 101011", "101000<100000 101001<101000 101010<101000 101011<101000"),
        ("01000 01001 01010 01011", "01001<01000 01010<01000 01011<01000"),
        ("1xx 10x 101 11x", "10x<1xx 101<10x 11x<1xx"),
        ("E11 E11.1 E11.10 E11.11", "E11.1<E11 E11.10<E11.1 E11.11<E11.1"),
        ("A 01 011 B 05 051", "01<A 011<01 05<B 051<05"),
        ("V XX F00-F09 F02 V01-V09 V02", "F02<F00-F09 V02<V01-V09"),
        ("I I.1 II II.1", "I.1<I II.1<II"),
        ("Q QA QA76 QB", "QA<Q QA76<QA QB<Q"),
        ("1. 1.1. 10. 1.1.2.", "1.1.<1. 1.1.2.<1.1."),
    ],
)
def test_codes(read, codes, expected):
    relations = read("".join(f"{code}\tname of {code}\n" for code in codes.split()), code=0)
    assert [f"{child}<{parent}" for child, parent in relations] == expected.split()


@given(st.sets(st.from_regex(r"[12]{1,3}(\.(1|2|10)){0,2}", fullmatch=True), max_size=12))
def test_a_parent_is_the_longest_code_that_begins_it(codes):
    end = "." * any("." in code for code in codes)
    begun = {code: [other for other in codes - {code} if code.startswith(other + end)] for code in codes}
    assert _by_beginnings(codes) == {code: max(others, key=len) for code, others in begun.items() if others}


def test_notes_among_codes_are_no_codes(read):
    relations = read("Kennung,Text\n11,a\n111,b\n1111,c\n112,d\nSource: the census,\n", code=0)
    assert (len(relations), relations.dropped["rows without a code"]) == (3, 1)


def test_codes_that_a_spreadsheet_made_alike(refusal):
    assert "line 3: the id '1.1' stands for 'b' and for 'j'" in refusal("1,a\n1.1,b\n1.1,j\n", code=0)


@pytest.mark.parametrize(
    "content",
    [
        "Pets\n  Big dogs\n    Pugs\n  Cats\n",
        "# a comment\nPets\n\tBig dogs\n\n\t\tPugs\t\n\tCats\n",
        "# Title\n\nSome prose.\n\n* Pets\n    1. [Big dogs](dogs.md)\n        - [x] **Pugs**\n    2. Cats\n",
        "# Pets\n## Big dogs\nThey bark.\n- Pugs\n## Cats ##\n",
        "Pets:\n- Big dogs\n  - Pugs\n- Cats\n",
        "Pets\n├── Big dogs\n│   └── Pugs\n└── Cats\n",
        "Pets\n +-- Big dogs\n |    +-- Pugs\n +-- Cats\n",
        "Pets\n-- Big dogs\n---- Pugs\n-- Cats\n",
    ],
)
def test_outlines(read, content):
    assert leaves(read(content, format="outline")) == ["Pets/Big dogs/Pugs", "Pets/Cats"]


@pytest.mark.parametrize(
    "content",
    [
        "a\tb\tc\nb\td\n",
        "a b c\nb d\nd\n",
        "Parent,Child 1,Child 2\na,b,c\nb,d,\n",
        "a: b, c\nb: d\n",
        '{"a": ["b", "c"], "b": ["d"]}',
    ],
)
def test_adjacency(read, content):
    assert list(read(content, format="adjacency")) == [("b", "a"), ("c", "a"), ("d", "b")]


def test_several_parents_in_a_cell(read):
    relations = read('id,parent,km\na,,\nb,a,\nc,"a, b,",2\n', separator=",", length="km")
    assert list(relations) == [("b", "a"), ("c", "a"), ("c", "b")]
    assert repr(relations.lengths.tolist()) == "[nan, 2.0, 2.0]"


def test_definitions(read):
    assert read("id,parent,name,description\na,,,\nb,a,Bee,It hums.\n").definitions == {"b": "It hums."}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("A,b\n", {"levels": [0, 0]}, "one column twice"),
        ("A,b\n", {"levels": [0, 1], "parent": 0}, "parent= (--parent) does not apply"),
        (",A,b\n", {"levels": [0, 1]}, "is an empty column"),
        ("A,b\n", {"code": 0, "path": 1}, "does not apply"),
        ("A,b\n", {"sheet": 0}, "sheet= (--sheet) does not apply"),
        ("1,A/b\n1,A/c\n", {"child": 0, "path": 1, "separator": "/"}, "line 2: the key '1' already stands for 'b'"),
        ("A,A/b\nB,A/b\n", {"child": 0, "path": 1, "separator": "/"}, "the key 'A' already stands for"),
        ("path,n\nA/b,1\nA/c,1\n", {"path": "path"}, "separator='/'"),
        ("a/" * 201, {"path": 0, "separator": "/"}, "at most 200 names"),
        ("101,a\n205,b\n", {"code": 0}, "only 0 of the 2 codes begin another"),
        ("OAK TOP,a\nOAK TOP END,b\n", {"code": 0}, "a column of words"),
        ("oak,a\noakleg,b\n", {"code": 0}, "a column of words"),
        ("1" * 1001 + ",a\n", {"code": 0}, "at most 1,000 characters"),
        ("".join(f"{n}0-{n}9,a\n" for n in range(1000, 2001)), {"code": 0}, "may be ranges"),
        ("a,b,-1\n", {"length": 2}, "line 1: a length must be"),
        ("a\n    b\n  c\n", {"format": "outline"}, "line 3: this is indented less"),
        ("".join(" " * n + "a\n" for n in range(201)), {"format": "outline"}, "at most 200 names"),
        ("a,b\n,c\n", {"format": "adjacency"}, "line 2: a row must start with one node"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(refusal, content, options, message):
    assert message in refusal(content, **options)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Big cats\n  Snow leopard\n  Lion\n", {"format": "outline"}),
        ("Home/Pots and pans\nHome/Beds\nHome\n", {"path": 0, "separator": "/"}),
        ("Level 1,Level 2\nHome,Pots\nHome,Beds\n", {"levels": ["Level 1", "Level 2"]}),
        ("Home,Pots,Woks\nHome,Pots,Pans\nHome,Beds,Cots\n", {"levels": [0, 1, 2]}),
        ("1,Pets,\n2,Dogs,1\n3,Cats,1\n", {"child": 0, "parent": 2}),
        ("Ebene 1,Ebene 2,Ebene 3\nA,b,c\nA,b,d\nE,f,\n", {"levels": ["Ebene 1", "Ebene 2", "Ebene 3"]}),
        ("Sector,Sector id,Class,Class id\nA,1,b,11\nA,1,c,12\n", {"levels": ["Sector id", "Class id"]}),
        ("K,crafts,K1,weaving\nK,crafts,K2,carving\nL,art,L1,oil\n", {"levels": [0, 2]}),
        ("id,children\na,b|c\nb,d\nc,\nd,\n", {"children": "children", "separator": "|"}),
        ("Stufe 1,Stufe 2,Stufe 3\nA,b,x\nA,x,y\nB,b,x\nB,y,x\n", {"levels": ["Stufe 1", "Stufe 2", "Stufe 3"]}),
        ("A,b,c\nb,d,e,f\nc,g\n", {"format": "adjacency"}),
    ],
)
def test_the_call_that_is_shown(write, content, options):
    assert advised(write(content)) == options


class TestFlatLists:
    CODES = (("11", "Farming"), ("12", "Mining"), ("13", "Fishing"))

    def test_they_are_links_only_if_the_user_says_so(self, read, refusal):
        content = "".join(f"{code},{name}\n" for code, name in self.CODES)
        assert "a flat list" in refusal(content) and "a flat list" in refusal(content, header=False)
        assert tuple(read(content, child=0, parent=1)) == self.CODES

    @pytest.mark.parametrize("source", [list(CODES), dict(CODES), [(1, "a/b"), (2, "a/c")]])
    def test_they_are_refused_in_memory_too(self, source):
        with pytest.raises(ValueError, match="a flat list"):
            read_relations(source)
        assert list(read_relations(source, child=0, parent=1)) == list(dict(source).items())

    @pytest.mark.parametrize(
        "pairs",
        [
            [(f"sku{number}", "Big toys" if number % 2 else "Books") for number in range(10)],
            [("pug", "dog"), ("tabby", "cat")],
            [("http://x/a", "http://x/p"), ("http://x/b", "http://x/q")],
            [(1, 10), (2, 20)],
            [("x/y/a", "x/y"), ("x/z/b", "x/z")],
        ],
    )
    def test_flat_hierarchies_pass(self, pairs):
        assert list(read_relations(pairs)) == pairs

    def test_pairs_that_are_added_to_a_model_may_be_flat(self):
        model = PoincareModel([(name, "Work") for _, name in self.CODES], size=2)
        model.build_vocab(list(self.CODES), update=True)
        assert len(model.kv) == 7


NODES = "1\t|\t1\t|\tno rank\t|\n2\t|\t1\t|\tgenus\t|\n\n9\t|\t2\t|\tspecies\t|"


def test_ncbi(write, read, refusal):
    assert list(read(NODES, "nodes.dmp")) == [("2", "1"), ("9", "2")]
    names = [
        (2, "Canis", "scientific name"),
        (2, "dogs", "common name"),
        (2, "L. 1758", "authority"),
        (5, "Other", "scientific name"),
    ]
    write("".join(f"{key}\t|\t{name}\t|\t\t|\t{kind}\t|\r\n" for key, name, kind in names), "names.dmp")
    write("7\t|\t9\t|\n", "merged.dmp")
    relations = read(NODES, "nodes.dmp")
    assert (relations.labels, relations.synonyms, relations.replacements) == (
        {"2": "Canis"},
        {"2": ("dogs",)},
        {"7": ("9",)},
    )
    assert "line 5: a line must start with an id" in refusal(NODES + "\n10\t|", "nodes.dmp")
