"""`PoincareRelations`, and the files that `Relations.save` writes, against gensim's reader."""

import pickle

import pytest
from gensim.models.poincare import PoincareRelations as GensimRelations
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_hyperbolic.core.relations import from_pairs
from gensim_hyperbolic.readers import PoincareRelations, read_relations


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("cp852", "cp852"), ("utf8", "utf8"), ("hypernyms", "utf8"), ("hypernyms_large", "utf8")],
)
def test_gensims_files(name, encoding):
    path = datapath(f"poincare_{name}.tsv")
    ours, theirs = PoincareRelations(path, encoding), GensimRelations(path, encoding)
    assert vars(ours) == vars(theirs)
    assert list(ours) == list(pickle.loads(pickle.dumps(ours))) == list(read_relations(ours)) == list(theirs)


def test_it_is_lazy(write, tmp_path):
    relations = PoincareRelations(tmp_path / "data.txt", delimiter=",")
    with pytest.raises(FileNotFoundError):
        list(relations)
    write("a,b\n\n" * 5000 + "c\n")
    assert next(iter(relations)) == ("a", "b")
    with pytest.raises(ValueError, match="line 10001"):
        list(relations)


def test_an_empty_file_yields_nothing(write):
    assert list(PoincareRelations(write(""))) == []


@pytest.mark.parametrize("content", ['"12 pizza\tpizza\n14" pizza\tpizza\n', "a,b\n", "a\tb\tc\n"])
def test_it_refuses_what_gensim_misreads(write, content):
    with pytest.raises(ValueError, match="line 1"):
        list(PoincareRelations(write(content)))


def test_it_has_no_header_and_no_markers(write):
    pairs = [("employee", "manager"), ("manager", "NULL"), ("1.0", "1")]
    relations = PoincareRelations(write("".join(f"{child}\t{parent}\n" for child, parent in pairs)))
    assert list(relations) == list(read_relations(relations)) == pairs


KEYS = st.text('ab1é ,;"\t#%>(<[\ufeff', min_size=1, max_size=5).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(KEYS, KEYS), min_size=1, max_size=5), st.sampled_from(["saved.tsv", "saved", "saved.tsv.gz"]))
def test_saved_files_are_read_back(tmp_path_factory, pairs, name):
    path = tmp_path_factory.getbasetemp() / name
    from_pairs(pairs).save(path)
    assert list(read_relations(path, child=0, parent=1, header=False, separator="\0")) == pairs
    assert list(PoincareRelations(path)) == list(GensimRelations(str(path))) == pairs


def test_integer_keys_are_saved_as_digits(tmp_path):
    read_relations([(1, 2)]).save(tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == "1\t2\n"


@pytest.mark.parametrize("key", ["", " a", "a\nb", b"a", (1, 2), "1"])
def test_save_refuses_keys_that_would_change(write, key):
    path = write("earlier")
    with pytest.raises(ValueError, match="key"):
        read_relations([(key, 1)]).save(path)
    assert path.read_text() == "earlier"
