"""Reads Newick trees. DendroPy finds the tokens; its parser recurses, so the brackets are followed here."""

import io
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..core.checks import brief
from ..core.extras import import_extra
from ..core.relations import Relations
from .result import assemble
from .text import TextFile

_MARKS = "(),:;"
_WORD = "word"
_SUPPORT = re.compile(r"(?:(?:1000|\d{1,3})(?:\.\d+)?(?:[eE]-\d+)?(?:/(?=.)|$))+")  # such as 95, 0.98 or 80.5/100


def read_newick(text: TextFile, support: bool | None = None) -> Relations:
    names, parents, lengths = _parse(text)
    inner = set(parents)
    named = [node for node, name in enumerate(names) if name and node in inner]
    numeric = [node for node in named if _SUPPORT.fullmatch(names[node])]
    has_numbered_leaves = all(name.isdigit() for node, name in enumerate(names) if node not in inner)
    are_ids = has_numbered_leaves and len(set(names) - {""}) == len(names) - names.count("")
    if support:
        for node in numeric:
            names[node] = ""
    elif support is None and 2 * len(numeric) >= len(named) > 0 and not are_ids:
        text.warn(
            f"inner names such as {brief(names[numeric[0]])} look like support values, and were read as keys; "
            "set support=True (--support) to drop them, or support=False (--no-support) to keep them"
        )
    trees = parents.count(-1)
    if trees > 1:
        text.warn(f"its {trees:,} trees were read side by side; a name that is in several makes a node in each")
    uses = Counter(names)
    keys, labels = [], {}
    for number, name in enumerate(names):
        key = name
        if not name or uses[name] > 1:
            key = f"{name or 'node'}@{number}"
            while key in uses:
                key += "@"
            labels[key] = name
        keys.append(key)
    pairs = ((keys[node], keys[parent]) for node, parent in enumerate(parents) if parent >= 0)
    relations = assemble(pairs, {"support values": len(numeric) if support else 0}, labels=labels)
    given = np.array(lengths)[np.array(parents) >= 0]
    relations.lengths = None if np.isnan(given).all() else given
    return relations


def _parse(text: TextFile) -> tuple[list[str], list[int], list[float]]:
    """Each node's name, parent and branch length, with every parent before its children."""
    names: list[str] = []
    parents: list[int] = []
    lengths: list[float] = []
    node = -1
    previous, line = ";", 1

    def new_node(parent: int) -> int:
        names.append("")
        parents.append(parent)
        lengths.append(np.nan)
        return len(names) - 1

    for kind, token, line in _tokens(text):
        if previous == ";" and kind != ";":
            node = new_node(-1)
        if previous == ":":
            lengths[node] = _length(text, token, line)
            kind = "length"
        elif kind == "(" and previous in ("(", ",", ";"):
            node = new_node(node)
        elif kind == "," and parents[node] >= 0:
            node = new_node(parents[node])
        elif kind == ")" and parents[node] >= 0:
            node = parents[node]
        elif kind == _WORD and previous != "length":
            names[node] = f"{names[node]} {token}" if names[node] else token
        elif kind == ";" and node >= 0 and parents[node] >= 0:
            raise text.error("the tree ends before every ( is closed", line)
        elif kind not in (":", ";"):
            raise text.error(f"this is not valid Newick: {brief(token)} is out of place", line)
        previous = kind
    if node >= 0 and parents[node] >= 0:
        raise text.error("the file ends before every ( is closed", line)
    if len(parents) > 1 and parents[-1] < 0:
        raise text.error(f"this is not valid Newick: {brief(names[-1])} follows the end of the tree", line)
    return names, parents, lengths


def _length(text: TextFile, token: str, line: int) -> float:
    try:
        return float(token)
    except ValueError:
        message = f"a branch length must be a number, not {brief(token)}; put a name with a colon in single quotes"
        raise text.error(message, line) from None


def _tokens(text: TextFile) -> Iterator[tuple[str, str, int]]:
    """The kind, text and line of each token. Comments are skipped."""
    module = import_extra("dendropy.dataio.tokenizer", "newick")
    content = text.read()
    tokenizer = module.Tokenizer(
        src=io.StringIO(content),
        uncaptured_delimiters=set(" \t\n"),
        captured_delimiters=set(_MARKS),
        quote_chars=set("'\""),
        escape_quote_by_doubling=True,
        escape_chars=set(),
        comment_begin=set("["),
        comment_end=set("]"),
        capture_comments=False,
        preserve_unquoted_underscores=True,
    )
    line = 1
    try:
        for token in tokenizer:
            line = tokenizer.token_line_num or line
            is_mark = not tokenizer.is_token_quoted and len(token) == 1 and token in _MARKS
            yield token if is_mark else _WORD, token, line
    except module.Tokenizer.UnterminatedQuoteError:
        raise text.error("a quoted name never ends", tokenizer.token_line_num) from None
    except RecursionError:
        raise text.error("there are too many comments in a row", line) from None
