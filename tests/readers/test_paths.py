import pytest

from gensim_hyperbolic.readers.shapes.paths import DEPTH_LIMIT

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("form", ["{} - {}", "{}   : {}", "{}\t{}", '{},"{}"', "{};{};", "{} {}", "{}\xa0-\xa0{}"])
def test_leading_ids(read, form):
    paths = {"3": "Pets > Dogs, big > Pug", "01": "Pets", "2": "Pets > Dogs, big"}
    relations = read("Taxonomy\n" + "\n".join(form.format(*line) for line in paths.items()))
    assert list(relations) == [("3", "2"), ("2", "01")]
    assert relations.labels == {"3": "Pug", "2": "Dogs, big", "01": "Pets"}


def test_ids_without_digits(read):
    assert list(read("gid://x/ap : Pets\ngid://x/ap-a : Pets > Dogs\n")) == [("gid://x/ap-a", "gid://x/ap")]


@pytest.mark.parametrize("root", ["Pets", "2020 - Reports", "Food, drink", "12 Days", "Loads >5 kg"])
def test_full_paths_are_the_keys_without_ids(read, root):
    relations = read(f"{root} > a\n{root}>a  >  b\n{root} > c\n")
    assert list(relations) == [(f"{root} > a", root), (f"{root} > a > b", f"{root} > a"), (f"{root} > c", root)]


def test_ancestors_without_a_line(read):
    assert list(read("7 - A > B > C\n8 - A > B > D\n")) == [("7", "A > B"), ("A > B", "A"), ("8", "A > B")]


def test_no_break_spaces_are_spaces(read):
    assert list(read("1 - A a\n2 - A\xa0a > B\n")) == [("2", "1")]


def test_other_separators(read):
    assert list(read("a>b\n")) == list(read("/a/b/\n", format="paths", delimiter="/")) == [("a > b", "a")]


def test_what_is_left_out_is_counted(read):
    assert read("# v1\nCategory\nA > B\n").dropped == {"comment lines": 1, "roots with nothing below them": 1}


def test_many_roots_without_children(read):
    assert list(read("Old Things\nBig Rocks\nPet Food\nPets > Dogs\n")) == [("Pets > Dogs", "Pets")]


def test_tables_with_paths_for_keys_stay_tables(read):
    assert list(read("A > B\tA\nA > B > C\tA > B\n")) == [("A > B", "A"), ("A > B > C", "A > B")]
    assert list(read("id,parent\n1,A > B\n2,A > C\n")) == [("1", "A > B"), ("2", "A > C")]


def test_lines_follow_the_rules_of_a_path_column(read):
    assert list(read("p1,A > B\np2,A > B\n")) == [("p1", "A > B"), ("A > B", "A"), ("p2", "A > B")]
    assert list(read("1 - A\n2 - A > B\n3 - A > B\n4 - A > C\n")) == [("2", "1"), ("3", "1"), ("4", "1")]
    assert list(read("A > B\nA >  > C\n")) == [("A > B", "A"), ("A > C", "A")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 - A\n2 - A > B\nA > C\n", "line 3: other lines start with an id"),
        ("1 - A\n2 - A > B\n3 - A > B\n4 - A > B > C\n", "line 4: its parent's path has two ids, '2' and '3'"),
        ("1 - A\n2 - A > B\n3 - A > C\n3 - A > D\n", "line 4: the key '3' already stands for 'C'"),
        ("Title\nid,name,path\n1,A,A\n2,B,A > B\n3,C,A > C\n", "--child"),
        ("a -> b\nb -> c\n", "--child"),
        ("A > " * DEPTH_LIMIT + "A", f"line 1: a path may have at most {DEPTH_LIMIT} names"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(refusal, content, message):
    assert message in refusal(content)


def test_the_deepest_path(read):
    assert len(read(" > ".join("A" * DEPTH_LIMIT))) == DEPTH_LIMIT - 1
