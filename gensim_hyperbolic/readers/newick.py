"""Reads Newick trees. DendroPy finds the tokens; its parser recurses, so the brackets are followed here."""

import io
from collections import Counter
from collections.abc import Iterator

from ..core.checks import brief
from ..core.extras import import_extra
from ..core.relations import Relations
from .result import assemble
from .text import TextFile

_MARKS = "(),:;"
_WORD = "word"


def read_newick(text: TextFile) -> Relations:
    names, parents = _parse(text)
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
    return assemble(((keys[node], keys[parent]) for node, parent in enumerate(parents) if parent >= 0), labels, {})


def _parse(text: TextFile) -> tuple[list[str], list[int]]:
    """Each node's name and parent, with every parent before its children."""
    names: list[str] = []
    parents: list[int] = []
    node = -1
    previous, line = ";", 1

    def new_node(parent: int) -> int:
        names.append("")
        parents.append(parent)
        return len(names) - 1

    for kind, token, line in _tokens(text):
        if previous == ";" and kind != ";":
            node = new_node(-1)
        if previous == ":":
            _check_length(text, token, line)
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
    return names, parents


def _check_length(text: TextFile, token: str, line: int) -> None:
    try:
        float(token)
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
