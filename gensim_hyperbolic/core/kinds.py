"""What some pairs are: a hierarchy, either way up, or a network."""

from enum import Enum


class Kind(Enum):
    """What the pairs were found to be. The values are for messages."""

    HIERARCHY = "a hierarchy"
    PARENT_FIRST = "a hierarchy with the parent first"
    NETWORK = "a network"


class Claim(Enum):
    """What a source says of its pairs. It is believed."""

    NOTHING = "nothing"
    CHILD_FIRST = "child first"  # if they are a hierarchy at all, as under a `parent` header
    HIERARCHY = "hierarchy"  # child first, as in an ontology
    NETWORK = "network"  # as in an undirected graph
