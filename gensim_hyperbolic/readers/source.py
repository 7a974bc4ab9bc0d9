"""`read_relations`: checks its options, and opens its source."""

import logging
import os
from collections.abc import Iterable
from typing import Any

from ..core.checks import brief, flag, one_of
from ..core.relations import Relations, from_pairs
from .dispatch import FORMATS, read_file, read_object, refuse_unused
from .headers import plain_name
from .objects import holds_mapping
from .origin import both_names
from .result import log_dropped
from .streaming import PoincareRelations
from .text import open_text

logger = logging.getLogger(__name__)


def read_relations(
    source: object,
    *,
    format: str | None = None,
    child: str | int | None = None,
    parent: str | int | None = None,
    label: str | int | None = None,
    weight: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    relations: str | Iterable[str] | None = None,
    levels: Iterable[str | int] | None = None,
    path: str | int | None = None,
    code: str | int | None = None,
    children: str | int | None = None,
    separator: str | None = None,
    length: str | int | None = None,
    missing: str | int | None = None,
    sheet: str | int | None = None,
    language: str | None = None,
    support: bool | None = None,
) -> Relations:
    r"""Read (child, parent) pairs from a file, or from an object in memory.

    The reader detects the file format. By default each row of a table is a link. If a table is
    laid out in another way, name its layout with `levels`, `path`, `code` or `children`.

    An option that chooses a column takes its name, in any letter case, or its position counted
    from 0. An integer is always a position. A string of digits is a name if the header has that
    name, and otherwise a position. The same options name the fields of nested objects and the
    attributes of a graph.

    Keys from files are always strings, and are compared exactly: `01` and `1` are two nodes, as
    are `Dog` and `dog`. Accents are not normalised. Keys from memory keep their types.

    Args:
        source: A local path or any smart_open URI, compressed or not, or one of these objects:

            - An iterable of pairs of hashable keys, or an array of shape (n, 2).
            - A mapping from each child to a parent, a collection of parents, or None.
            - Nested dicts and lists: names from the top down, records that hold or name their
              children, or records with a field for the parent.
            - A pandas DataFrame, which is read as a table with a header. A missing parent marks
              a root, and whole floats become integers. The index counts as a last column if the
              parents refer to it, or if an option names it.
            - A networkx graph, in which an undirected edge gives a pair each way. Or its `edges`,
              which give a pair each, with weights if they were asked for `data`.
        format: The file's format. By default it is detected, but "outline" must be named, and
            so must "adjacency" unless it lists each edge both ways. The extra that a format needs
            is given in brackets.

            - "table": cells between tabs, commas, semicolons, bars or spaces.
            - "xlsx", "ods" (`workbook`) and "parquet" (`parquet`): tables in those files.
            - "json", "jsonl" and "yaml" (`yaml`): nested objects, or a table as records, rows or
              columns. Numbers and words stay as written, so YAML's `No` and `010` are names.
            - "paths": lines such as `A > B > C`, with or without a leading id. No two ids may
              share a path.
            - "outline": an indented list, a drawn tree or Markdown. Paths are the keys.
            - "adjacency": rows of a parent and then its children, or of a node and then its
              neighbours, also in a workbook or a dict.
            - "gml" and "graphml" (`networkx`): graphs. In GML the labels are the keys, unless one
              is missing or repeats. Otherwise the ids are.
            - "obo" (`obo`) and "obographs": ontologies in OBO, or in OBO Graphs JSON.
            - "turtle" and "rdfxml" (`rdf`): SKOS, RDFS or OWL, with IRIs as keys. N-Triples
              counts as Turtle. Imports and external entities are never fetched.
            - "newick" (`newick`): species trees, with their branch lengths. An unnamed node gets
              a key such as `node@12`, and a repeated name one such as `trophis@12`.
            - "ncbi": the `nodes.dmp` of NCBI Taxonomy. A local `names.dmp` beside it gives labels
              and synonyms, and `merged.dmp` gives replacements.

            Files in .xls, JSON-LD, NEXUS and OWL's other syntaxes are not read.
        child: The column of children. By default it is found by a usual name, such as `child`,
            `id` or `source`, and of two columns without a header it is the first. With `levels`,
            `path` or `children` it is the column of ids. For nested records, "" makes paths the
            keys even if the records have ids.
        parent: The column of parents. By default it is found by a usual name, such as `parent`,
            `broader` or `target`. An empty cell marks a root. To swap two columns, it is enough
            to name one of `child` and `parent`.
        label: The column of readable names. By default it is one called `label`, `name`, `title`
            or `description`, and in a graph the attribute `label` or `name`. Pass "" to read none.
        weight: The column of the links' weights, which must be finite and 0 or more. By default
            it is one called `weight`, or the number in rows such as `a b 0.5` that have no header.
            An edge of a graph that has no weight gets 1. Pass "" to read none.
        header: Whether the table starts with a row of column names. By default a row is the
            header if it has usual names, or the names that other options choose, or if it has
            words and all rows below have only numbers.
        delimiter: The character between the cells of a table, or the word "tab" or "space". By
            default it is detected. With `format="paths"` it means the same as `separator`.
        encoding: The file's text encoding, which is never guessed. RDF/XML declares its own.
        relations: The relations to read from an ontology, each by its id, name or IRI, such as
            `["is_a", "part_of"]`. The default is "is_a", which in RDF stands for
            `rdfs:subClassOf`, `skos:broader` and the inverse of `skos:narrower`. In OWL a relation
            also matches superclasses of the form `part_of some X`. The child always comes first,
            also with "narrower". Obsolete terms are left out with their links.
        levels: The columns that hold a level each, from the top down. Give two or more, or one
            together with `child`. Keys are as for `path`. Empty cells at the end of a row are not
            nodes. Any other empty cell repeats the cell above it if the levels to its left agree,
            and is otherwise skipped.
        path: The column of paths, such as "Home > Kitchen > Pans". A node's key is its path,
            joined by " > ", and its label is the last name. Empty names and bare ranks such as
            `s__` are not nodes. With `child`, each id is the key of its path; but if any ids share
            a path, all ids become leaves under their paths.
        code: The column of codes, such as "01.1.1". A code's parent is the longest other code that
            begins it. Where codes have separators a parent must end at one, so `1.10` is not under
            `1.1`. A range such as `31-33` or `A00-B99` counts as each code within it, the narrowest
            range first, unless a dash is a separator in any code.
        children: The column or field that holds a node's children, or their ids, in a list or
            between separators. In nested records it is by default a field such as `children`,
            `child_ids` or `subcategories`.
        separator: The text between the names of a path, which is ">" by default. It also divides a
            cell into several parents or children, which by default is not done.
        length: The column of the links' lengths, which must be finite and 0 or more. An empty cell
            gives NaN. By default only Newick gives lengths.
        missing: The text that stands for no parent or no name, such as "0" or "NULL". By default
            such a text is a key, with a warning if it looks like a marker. Pass "" to say that no
            text is a marker.
        sheet: The sheet of a workbook, by name or position. By default it is the first that is
            visible and not empty, with a warning if there are more.
        language: The preferred language of the texts in RDF, such as "de", which includes `de-CH`.
            Where a node has no such text, English comes next, then text without a language, then
            the first language by its code. A language that no label has is an error.
        support: Whether numbers that name the inner nodes of a Newick tree are support values.
            True drops them, and False keeps them as names. By default they are kept, with a
            warning if they look like support values.

    Returns:
        The pairs as `Relations`, with any labels, weights, lengths and other details. Repeats and
        self-pairs are kept, but a node that is in no pair is not. The attribute `dropped` counts
        what was left out.

    Raises:
        ValueError: The file does not exist, has no pairs, is malformed or exceeds a limit, or an
            option does not apply to the source. The message names the file and the line. If the
            layout is unclear, it also shows the call that would probably read the file.
        ImportError: The format needs an extra that is not installed.

    Warns:
        UserWarning: The source was read, but perhaps not as it was meant. For example, the result
            is flat and looks like ids with descriptions, or the first row may be a header.

    Note:
        Delimited links and `nodes.dmp` are streamed into 8 bytes a pair, beside the keys, and may
        have any number of rows. Other files are held in memory while they are read. The limits are:

        - A line: 1,000,000 characters, except in Newick, JSON, YAML and RDF.
        - A quoted cell that spans lines: the `csv` module's limit, by default 131,072 characters.
        - A table: 20,000 columns. Above its data, 30 title and header rows, and 4,000,000
          characters of comments.
        - A path, an outline or a tree of nested objects: 200 levels. Newick has no such limit.
        - Codes: 1,000 characters each, and 1,000 ranges.
        - A workbook or a Parquet file: 500 MB, packed or unpacked, and 50 million cells, empty
          ones included.
        - JSON, JSON Lines and OBO Graphs: 500 million characters.
        - YAML: 50 million characters, and 410 nested objects and lists. Aliases may add a million
          values.
        - Turtle: about 100 nested brackets, as Python's recursion limit allows.
        - An XML entity that is declared in the first 64 KiB: 5,000 characters once expanded.

    Example:
        A mapping gives the parents of each child:

        >>> from gensim_hyperbolic import read_relations
        >>> list(read_relations({"poodle": "dog", "dog": ["pet", "canine"]}))
        [('poodle', 'dog'), ('dog', 'pet'), ('dog', 'canine')]

        A table with usual column names needs no options:

        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     file = Path(folder, "pets.csv")
        ...     _ = file.write_text("code,name,parent\n01,Pets,\n02,Dogs,01\n03,Pugs,02\n")
        ...     relations = read_relations(file)
        >>> list(relations)
        [('02', '01'), ('03', '02')]
        >>> relations.labels["03"]
        'Pugs'

        Any other layout is named by an option:

        >>> rows = [{"category": "Home/Pots/Woks"}, {"category": "Home/Pots"}]
        >>> list(read_relations(rows, path="category", separator="/"))
        [('Home > Pots > Woks', 'Home > Pots'), ('Home > Pots', 'Home')]
    """
    options = _checked({name: value for name, value in locals().items() if value is not None and name != "source"})
    if isinstance(source, PoincareRelations) and type(source).__iter__ is PoincareRelations.__iter__:
        refuse_unused(options, [], "a source of type PoincareRelations")
        options = {"format": "table", "delimiter": source.delimiter, "encoding": source.encoding}
        source = source.file_path
    if not isinstance(source, str | os.PathLike):
        return read_object(source, options)
    with open_text(source, options.pop("encoding", "utf-8")) as text:
        found = read_file(text, options)
    if not found:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in found.dropped.items())
        raise text.error(f"no relations in the file{reasons and f' (left out {reasons})'}")
    logger.info("%s: read %d pairs of %d nodes", text.name, len(found), len(found.nodes))
    log_dropped(text.name, found.dropped)
    return found


def read_either_way(source: object) -> Relations:
    """Read pairs for a caller that finds out by itself which way up they are.

    :meta private:
    """
    return read_relations(source)


def read_addition(source: object) -> Relations:
    """Read pairs that will be added to an existing hierarchy.

    A few new pairs are often flat, so a list or tuple of pairs gets no warning for that.

    Args:
        source: Anything that `read_relations` takes.

    Returns:
        The pairs, as `Relations`.

    :meta private:
    """
    if isinstance(source, list | tuple) and not holds_mapping(source[:1]):
        return from_pairs(source)
    return read_relations(source)


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    """Those that are not at their defaults, each in one form."""
    for name, value in options.items():
        if name in ("relations", "levels"):
            value = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        expected = ""
        if name == "relations" and not (value and all(isinstance(one, str) and plain_name(one) for one in value)):
            expected = "one name or more, such as 'part_of'"
        elif name == "levels" and (len(value) + ("child" in options) < 2 or None in value):
            expected = "a list of two columns or more"
        elif name in ("separator", "language") and not (isinstance(value, str) and value):
            expected = "some text"
        if expected:
            raise ValueError(f"{both_names(name)} must be {expected}, not {brief(options[name])}")
        options[name] = (
            flag(name, value) if name in ("header", "support") else str(value) if name == "missing" else value
        )
    one_of("format= (--format)", options.get("format", "table"), FORMATS)
    return {name: value for name, value in options.items() if name != "encoding" or value != "utf-8"}
