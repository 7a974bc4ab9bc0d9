"""Reads Newick trees. The libraries' parsers recurse, and so fail on a deep tree; this one is a loop."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..core.checks import brief
from ..core.relations import Relations
from .origin import Origin, both_names
from .result import assemble
from .text import SIZE_LIMIT, TextFile

_TOKEN = re.compile(
    r"""
      (?P<mark> [(),:;] )
    | (?P<word> [^\s(),:;\['"] [^\s(),:;\[]* )
    | (?P<quoted> '[^']*(?:''[^']*)*' | "[^"]*(?:""[^"]*)*" )
    | (?P<comment> \[ [^\[\]]* (?: \[ [^\[\]]* \] [^\[\]]* )* \] )
    | (?P<unclosed> \S )
    """,
    re.VERBOSE | re.ASCII,
)
_OPENED_BY = {"[": "comment", "'": "quoted name", '"': "quoted name"}
_SCORE = r"(?:1000|\d{1,3})(?:\.\d+)?(?:[eE]-\d+)?%?"
# Such as 95, 0.98, 80.5/100 or -/95. IQ-TREE may put a name before the values, and GTDB puts one after them.
_SUPPORT = re.compile(
    rf"(?:(?P<before>Node\d+)/)?(?P<values>(?:[-*]?/)*{_SCORE}(?:/(?:{_SCORE}|[-*]))*|\[\w+=.*\])(?::(?P<after>.+))?"
)
_HYBRID = re.compile(r"#(?:H|R|LGT)\d+$")  # extended Newick writes a node once under each of its parents


@dataclass
class _Trees:
    """The nodes in the file's order, in which every parent comes before its children. A root's parent is -1."""

    names: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)

    def add(self, parent: int) -> int:
        self.names.append("")
        self.parents.append(parent)
        self.lengths.append(math.nan)
        return len(self.names) - 1

    def spans(self) -> list[range]:
        """Return the nodes of each tree."""
        roots = [node for node, parent in enumerate(self.parents) if parent < 0]
        return list(map(range, roots, [*roots[1:], len(self.parents)]))

    def only(self, span: range) -> "_Trees":
        parents = [-1] + [self.parents[node] - span.start for node in span[1:]]
        return _Trees(self.names[span.start : span.stop], parents, self.lengths[span.start : span.stop])


def read_newick(text: TextFile, support: bool | None = None, tree: int | None = None) -> Relations:
    dropped: Counter[str] = Counter()
    trees = _parse(text, dropped)
    spans = trees.spans()
    if tree is None:
        _refuse_shared_leaves(text, trees)
    elif isinstance(tree, bool) or tree not in range(len(spans)):
        raise text.error(f"{both_names('tree')} is {brief(tree)}, but the file has {len(spans):,}, counted from 0")
    else:
        trees = trees.only(spans[int(tree)])
        dropped["other trees"] = len(spans) - 1

    if support is not False:
        dropped["support values"] = _drop_support(text, trees, is_asked=bool(support))
    keys, labels = _keys(trees.names)
    children = [node for node, parent in enumerate(trees.parents) if parent >= 0]
    relations = assemble(((keys[node], keys[trees.parents[node]]) for node in children), dropped, labels=labels)
    lengths = np.array(trees.lengths)[children]
    if not np.isnan(lengths).all():
        relations.lengths = lengths
    return relations


def _refuse_shared_leaves(origin: Origin, trees: _Trees) -> None:
    """Trees of different leaves form a forest. Trees of the same leaves are rival accounts of them."""
    spans = trees.spans()
    inner = set(trees.parents)
    seen: set[str] = set()
    for span in spans:
        leaves = {trees.names[node] for node in span if node not in inner} - {""}
        if leaves & seen:
            message = (
                f"its {len(spans):,} trees share leaves, such as {brief(min(leaves & seen))}; "
                f"choose one by its position with {both_names('tree')}"
            )
            raise origin.unclear(message, [{"tree": 0}])
        seen |= leaves


def _drop_support(origin: Origin, trees: _Trees, is_asked: bool) -> int:
    """Take the support values out of the names of inner nodes, and return how many there were."""
    matches = {}
    for node in sorted(set(trees.parents) - {-1}):
        match = _SUPPORT.fullmatch(trees.names[node])
        if match:
            matches[node] = match
    values = {node: match["values"] for node, match in matches.items()}
    if not matches or not (is_asked or _are_support(origin, trees, values)):
        return 0
    for node, match in matches.items():
        trees.names[node] = match["before"] or match["after"] or ""
    return len(matches)


def _are_support(origin: Origin, trees: _Trees, values: dict[int, str]) -> bool:
    """Tell support values from ids, or raise if the numbers could be either."""
    texts = list(values.values())
    could_be_ids = len(set(texts)) == len(texts) and all(re.fullmatch(r"\d+|[1-9]\d*\.\d+", text) for text in texts)
    if not could_be_ids:
        return True
    highest = max(map(float, texts))
    if all(map(str.isdigit, texts)) and 1 < highest <= len(trees.names):
        return False  # they count the nodes

    has_usual_range = highest <= 100 or highest == 1000  # a probability, a percentage, or a count of replicates
    if _has_other_ids(trees, values):
        if highest < 50 or not has_usual_range:  # a tree's best clade has at least half the support
            return False
    elif has_usual_range:
        return True
    raise origin.error(
        f"cannot tell whether inner names such as {brief(texts[0])} are support values or ids; "
        "set support=True (--support) to drop them, or support=False (--no-support) to keep them as keys"
    )


def _has_other_ids(trees: _Trees, values: dict[int, str]) -> bool:
    """Whether numbers name nodes that have no support: a root, all leaves, or an inner node with a large number."""
    inner = set(trees.parents) - {-1}
    if 0 in values and float(values[0]) != 100 and values[0] != "1.0":  # some programs give the root full support
        return True
    if any(trees.names[node].isdigit() for node in inner - values.keys()):
        return True
    return all(name.isdigit() for node, name in enumerate(trees.names) if node not in inner)


def _keys(names: list[str]) -> tuple[list[str], dict[str, str]]:
    """Return each node's key, and the labels of those whose name is not their key."""
    hybrids = {node: _HYBRID.search(name) for node, name in enumerate(names) if "#" in name}
    tags = {node: match[0] for node, match in hybrids.items() if match}
    fullest = {tags[node]: names[node] for node in sorted(tags, key=lambda node: len(names[node]))}
    uses = Counter(names)
    keys = []
    labels = {}
    for node, name in enumerate(names):
        key = name
        if node in tags:
            key = fullest[tags[node]]
        elif not name or uses[name] > 1:
            key = f"{name or 'node'}@{node}"
            while key in uses:
                key += "@"
            labels[key] = name
        keys.append(key)
    return keys, labels


def _parse(text: TextFile, dropped: Counter[str]) -> _Trees:
    content = text.read(SIZE_LIMIT)
    trees = _Trees()
    node = -1
    colons = 0  # since the node's name; rich Newick has name:length:support:probability
    previous = ";"
    offset = 0
    try:
        for kind, token, offset in _tokens(content):  # noqa: B007, as an error is placed by the offset
            if previous == ";" and kind != ";":
                if trees.names and kind != "(":
                    raise ValueError(f"this is not valid Newick: {brief(token)} follows the end of the tree")
                node = trees.add(-1)
            is_open = node >= 0 and trees.parents[node] >= 0
            if kind == "(" and previous in ("(", ",", ";"):
                node = trees.add(node)
            elif kind == "," and is_open:
                node = trees.add(trees.parents[node])
            elif kind == ")" and is_open:
                node = trees.parents[node]
            elif kind == "word" and not colons:
                trees.names[node] = f"{trees.names[node]} {token}".strip()
            elif kind == "word" and previous == ":" and colons == 1:
                trees.lengths[node] = _number(token)
            elif kind == "word" and previous == ":":
                _number(token)
                dropped["numbers after a branch length"] += 1
            elif kind == ";" and is_open:
                raise ValueError("the tree ends before every ( is closed")
            elif kind == "unclosed":
                raise ValueError(f"a {_OPENED_BY[token]} never ends")
            elif kind not in (":", ";"):
                raise ValueError(f"this is not valid Newick: {brief(token)} is out of place")

            if kind == ":":
                colons += 1
            elif kind != "word":
                colons = 0
            previous = kind
        if node >= 0 and trees.parents[node] >= 0:
            raise ValueError("the file ends before every ( is closed")
    except ValueError as error:
        raise text.error(str(error), content.count("\n", 0, offset) + 1) from None
    dropped["trees of one node"] = sum(len(span) == 1 for span in trees.spans())
    return trees


def _number(token: str) -> float:
    try:
        number = float(token)
    except ValueError:
        number = math.inf
    if math.isinf(number) or re.fullmatch(r"0\d+", token):  # the end of a name such as GO:0005634
        raise ValueError(
            f"a branch length must be a number, not {brief(token)}; put a name with a colon in single quotes"
        )
    return number


def _tokens(content: str) -> Iterator[tuple[str, str, int]]:
    """Yield the kind, text and offset of each token but the comments. A mark such as `(` is its own kind."""
    for match in _TOKEN.finditer(content):
        token = match[0]
        if match.lastgroup == "mark":
            yield token, token, match.start()
        elif match.lastgroup == "word":
            yield "word", token, match.start()
        elif match.lastgroup == "quoted":
            quote = token[0]
            yield "word", token[1:-1].replace(quote * 2, quote), match.start()
        elif match.lastgroup == "unclosed":
            yield "unclosed", token, match.start()
