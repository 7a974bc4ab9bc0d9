import re

import pytest

from gensim_hyperbolic import read_relations


def advice_in(message):
    """The options of the call that a message shows, or None."""
    calls = re.findall(r"read_relations\(\.\.\., (.*?)\), or --", message)
    assert len(calls) <= 1
    return eval(f"dict({calls[0]})") if calls else None


def advised(source, **options):
    """The options of the call that a refusal shows."""
    with pytest.raises(ValueError) as caught:
        read_relations(source, **options)
    return advice_in(str(caught.value))


def read_as_advised(source, **options):
    """The relations, from the call itself or else from the one that its error shows, with the counts shown."""
    try:
        return read_relations(source, **options)
    except ValueError as error:
        advice = advice_in(str(error))
        if advice is None:
            raise
        relations = read_relations(source, **advice)
        assert f"gives {len(relations.nodes):,} nodes, {len(relations):,} pair" in str(error)
        return relations
