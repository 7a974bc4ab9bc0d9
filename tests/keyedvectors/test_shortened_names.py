"""Names that have lost a part: the start of their path, or their zeros."""

import numpy as np
import pytest

from gensim_hyperbolic import PoincareKeyedVectors

PATHS = ["Pets", "Pets > Dogs", "Pets > Dogs > Pugs", "Pets > Other", "Toys", "Toys > Other"]


def vectors_of(keys):
    kv = PoincareKeyedVectors(2)
    kv.add_vectors(keys, np.zeros((len(keys), 2)))
    return kv


@pytest.mark.parametrize("joiner", [" > ", ">", "/", " / ", "; ", "|", "::", "\\"])
def test_a_bare_name_finds_its_path_if_only_one_ends_in_it(joiner):
    kv = vectors_of([path.replace(" > ", joiner) for path in PATHS])
    assert kv.resolve("Pugs") == kv.resolve("pugs") == joiner.join(["Pets", "Dogs", "Pugs"])
    with pytest.raises(ValueError, match="'Other' belongs to 2 nodes"):
        kv.resolve("Other")
    with pytest.raises(KeyError, match=r"did you mean .*Pets.*Dogs.*Pugs"):
        kv.resolve("Puggs")


def test_a_path_needs_no_parent_and_a_label_comes_first():
    kv = vectors_of(["Pets > Dogs > Pugs", "Pets > Cats", 7])
    kv.labels[7] = "Cats"
    assert kv.resolve("Pugs") == "Pets > Dogs > Pugs"
    assert kv.resolve("Cats") == 7


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        (["km", "km/h", "speed"], "h"),
        (["250", "250.1", "250.2"], "1"),
        (["https://example.org/Dog", "https://example.org/Cat"], "Dog"),
        (["Age", "Age > Over>65", "Age > Young"], "65"),
    ],
)
def test_a_mark_within_a_name_makes_no_path(keys, name):
    with pytest.raises(KeyError):
        vectors_of(keys).resolve(name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("38", "038"),
        (38.0, "038"),
        (38.9, "038.9"),
        (250.1, "250.10"),
        ("100.0", "100"),
        (7, "007"),
        (0, "00"),
        ("0038", None),
        ("250.100", None),
        ("10", None),
        ("5", None),
    ],
)
def test_a_code_that_was_read_as_a_number_is_recognised(name, expected):
    kv = vectors_of(["038", "038.9", "250.10", "100", "Agents > 007", "00"])
    kv.to_consider["05"] = ()
    assert kv.resolver().name_with_zeros(name) == expected
