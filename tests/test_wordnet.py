import gzip
import runpy
from pathlib import Path

import pytest

from gensim_hyperbolic import PoincareRelations, read_relations, wordnet

DATABASE = Path("/usr/share/wordnet")


@pytest.mark.parametrize(
    ("arguments", "nodes", "pairs"),
    [
        ({}, 82_115, 743_241),
        ({"closure": False}, 82_115, 84_427),
        ({"pos": "v"}, 13_542, 35_079),
        ({"pos": "v", "closure": False}, 13_542, 13_239),
        ({"root": "mammal.n.01"}, 1182, 6542),
        ({"root": "animal.n.01"}, 4017, 29_795),
    ],
)
def test_counts(arguments, nodes, pairs):
    relations = wordnet.relations(**arguments)
    assert (len(relations.nodes), len(relations), len(set(relations))) == (nodes, pairs, pairs)


def test_the_mammals_are_those_that_gensim_publishes(mammals, shared_data):
    published = read_relations(shared_data / "wordnet_mammal_hypernyms.tsv")
    assert set(mammals) == {(child, parent) for child, parent in published if child != parent}


def test_a_root_gives_its_part_of_speech():
    assert ("amble.v.01", "walk.v.01") in wordnet.relations("walk.v.01")


def test_words_map_to_their_senses():
    assert wordnet.synsets("dog")[:2] == ["dog.n.01", "frump.n.01"]
    assert wordnet.synsets("dog", "v") == ["chase.v.01"]
    assert "o.k..n.01" in wordnet.synsets("okay")
    assert wordnet.synsets("no such word") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"root": "mamal.n.01"}, "did you mean 'mammal.n.01'"),
        ({"root": "mammal"}, "did you mean 'mammal.n.01'"),
        ({"root": "toy_poodle.n.01"}, "no synsets below"),
        ({"root": 3}, "root must be"),
        ({"pos": "a"}, "pos must be"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(ValueError, match=message):
        wordnet.relations(**arguments)


def test_relations_are_written_as_a_gensim_file(mammals, tmp_path):
    mammals.save(tmp_path / "mammals.tsv.gz")
    assert b"dog.n.01\tcanine.n.02\n" in gzip.decompress((tmp_path / "mammals.tsv.gz").read_bytes())
    assert list(PoincareRelations(tmp_path / "mammals.tsv.gz")) == list(mammals)


@pytest.mark.skipif(not DATABASE.is_dir(), reason="needs Debian's wordnet-base")
@pytest.mark.filterwarnings("ignore:The multilingual")
def test_an_nltk_reader_gives_what_is_shipped(tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "build_wordnet_tables.py"))
    reader = script["open_database"](DATABASE, tmp_path)
    assert list(wordnet.relations(pos="v", reader=reader)) == list(wordnet.relations(pos="v"))
    assert wordnet.synsets("bank", reader=reader) == wordnet.synsets("bank")
