import pytest

from gensim_hyperbolic.readers.containers.documents import load_yaml
from gensim_hyperbolic.readers.text import open_text

yaml = pytest.importorskip("yaml")


@pytest.fixture(params=["C", "Python"])
def load(request, write, monkeypatch):
    if request.param == "Python":
        monkeypatch.delattr(yaml, "CSafeLoader", raising=False)

    def load(content):
        with open_text(write(content, "a.yaml"), "utf-8") as text:
            return load_yaml(text)

    return load


@pytest.mark.parametrize("word", ["null", "Null", "NULL"])
def test_null_is_a_name_except_as_a_value(load, word):
    loaded = load(f"{word}: [{word}, ~]\nparent: {word}\nquoted: '{word}'\nempty:\n")
    assert loaded == {word: [word, None], "parent": None, "quoted": word, "empty": None}


def test_merge_keys(load):
    loaded = load("a: {b: {c: &c {x: 1, y: 1}, d: &d {<<: *c, x: 2}}}\ne: {<<: [*d, *c], z: null}\nf: {<<: *d, y: 3}\n")
    assert loaded["a"]["b"]["d"] == {"x": "2", "y": "1"}
    assert loaded["e"] == {"x": "2", "y": "1", "z": None}
    assert loaded["f"] == {"x": "2", "y": "3"}


def test_a_name_that_stands_twice_in_what_is_merged(load):
    with pytest.raises(ValueError, match="line 2: the name 'x' stands twice"):
        load("a:\n  <<: {x: 1, x: 2}\n")
