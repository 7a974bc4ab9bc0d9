"""`read_relations`, and its two forms for the package's own use."""

import contextlib
import functools
import logging
import os
from collections.abc import Iterable, Mapping

from ..core.relations import Relations
from .advice import with_advice
from .dispatch import read_file, read_object
from .options import checked_options
from .origin import Options, Unclear
from .soundness import Purpose
from .text import TextFile, open_text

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
    tree: int | None = None,
    where: Mapping[str | int, object] | None = None,
    comments: bool | None = None,
) -> Relations:
    r"""Read (child, parent) pairs from a file, or from an object in memory.

    The reader detects the file format. By default each row of a table is a link. If a table is
    laid out in another way, name its layout with `levels`, `path`, `code` or `children`. A source
    whose meaning is unclear is refused, with a call that reads it.

    An option that chooses a column takes its name, in any letter case, or its position counted
    from 0. An integer is always a position. A string of digits is a name if the header has that
    name, and otherwise a position. The same options name the fields of nested objects and the
    attributes of a graph.

    Keys from files are always strings, and keys from memory keep their types. In a table they are
    cleaned: padding goes, accents are joined to their letters, and `1.0` is `1`.

    Args:
        source: A local path or any smart_open URI, perhaps compressed or alone in a .zip. Or an object:

            - An iterable of pairs of hashable keys, or an array of shape (n, 2). With an option,
              or with longer rows, it is a table of any shape. In `("a", "b", 2)` the number is a weight.
            - A mapping from each child to a parent, a collection of parents, or None.
            - Nested dicts and lists: names from the top down, records that hold or name their
              children, or records with a field for the parent.
            - A pandas DataFrame, which is read as a table with a header. A named index is its
              first column. An index without a name counts only if the parents refer to it.
            - A networkx graph, in which an undirected edge gives a pair each way. Or its `edges`,
              which give a pair each, with weights if they were asked for `data`.
        format: The file's format, which is detected by default. The extra that a format needs is
            given in brackets.

            - "table": cells between tabs, commas, semicolons, bars or spaces.
            - "xlsx" (`workbook`), "ods" and "parquet" (`parquet`): tables in those files.
            - "json", "jsonl" and "yaml" (`yaml`): nested objects, or a table as records, rows or
              columns. Numbers and words stay as written, so YAML's `No` and `010` are names.
            - "paths": lines such as `A > B > C`. A leading id may be followed by " - ", " : ", a
              tab, a comma, a semicolon or, if it is a number, a space.
            - "gml" and "graphml" (`networkx`): graphs. In GML the labels are the keys, unless one
              is missing or repeats. Otherwise the ids are.
            - "obo" and "obographs": ontologies in OBO, or in OBO Graphs JSON.
            - "turtle", "rdfxml" and "jsonld" (`rdf`): SKOS, RDFS or OWL, with IRIs as keys.
              Imports, external entities and remote contexts are never fetched.
            - "newick": species trees, with their branch lengths. An unnamed node gets a key such
              as `node@12`, and a repeated name one such as `trophis@12`.
            - "ncbi": the `nodes.dmp` of NCBI Taxonomy. A local `names.dmp` beside it gives labels
              and synonyms, and `merged.dmp` gives replacements.

            These name a shape, in text, a workbook or a mapping:

            - "adjacency": a parent and then its children, or a node and then its neighbours.
            - "parents": a child and then its parents.
            - "outline": an indented list, a drawn tree, Markdown or nested names. Paths are the
              keys. In Markdown, headings are items too, except a lone title.
        child: The column of children. By default it is found by a usual name, such as `child`,
            `id` or `source`, and of two columns without a header it is the first. With `levels`,
            `path` or `children` it is the column of ids. For nested records, "" makes paths the
            keys even if the records have ids.
        parent: The column of parents. By default it is found by a usual name, such as `parent`,
            `broader` or `target`. An empty cell marks a root. To swap two columns, it is enough
            to name one of `child` and `parent`.
        label: The column of readable names. By default it is one called `label`, `name`, `title`
            or `description`, and in a graph the attribute `label` or `name`. Pass "" to read none.
        weight: The column of the links' weights, which must be finite and 0 or more. By default it
            is the number in rows such as `a b 0.5`, or a column or attribute called `weight`. That
            is not taken beside other quantities, or beside other facts about ids, as it is then
            the weight of a thing. An edge of a graph that has no weight gets 1. Pass "" to read none.
        header: Whether the table starts with a row of column names. By default a row is the
            header if it has usual names, or the names that other options choose, or if it has
            words above a column of numbers.
        delimiter: The character between the cells of a table, or the word "tab" or "space". By
            default it is detected. With `format="paths"` it means the same as `separator`.
        encoding: The file's text encoding, which is never guessed. RDF/XML declares its own.
        relations: The relations to read from an ontology or a graph, each by its id, name or IRI,
            such as `["is_a", "part_of"]`. The default is "is_a". In RDF that stands for
            `rdfs:subClassOf` and `skos:broader`, with their sub-properties, equivalents and
            inverses, and for `skos:broaderTransitive` where no other links imply it. In OWL a
            relation also matches superclasses of the form `part_of some X`. In a graph it matches
            an edge's key or attributes, and all edges are read if none is `is_a`. The child always
            comes first, also with "narrower". Obsolete terms are left out with their links.
        levels: The columns that hold a level each, from the top down. Give two or more, or one
            together with `child`. Keys are as for `path`. Empty cells at the start of a row repeat
            the cells above them, and other empty cells are skipped.
        path: The column of paths, such as "Home > Kitchen > Pans". A node's key is its path,
            joined by " > ", and its label is the last name. Empty names and bare ranks such as
            `s__` are not nodes. With `child`, each id is the key of its path, and an ancestor
            without a row keeps its path as its key. If ids share a path, all ids become leaves
            under their paths, unless the table lists categories: the ancestors have ids too, and
            most paths have only one.
        code: The column of codes, such as "01.1.1". A code's parent is the longest other code that
            begins it, so `Q70.11` is under `Q70.1`; but in numbered sections, `1.10` is not under
            `1.1`. Zeros or wildcards that fill codes up to one length do not count, as in
            `06100000-7` and `88Axx`. A range such as `31-33` counts as each code within it, unless
            a dash is a separator in any code. Chapters such as `IV` or `C` take the codes that
            follow them in the file.
        children: The column or field that holds a node's children, or their ids, in a list or
            between separators. In nested records it is by default a field such as `children`,
            `child_ids` or `subcategories`.
        separator: The text between the names of a path, which is ">" by default. It also divides a
            cell into several parents or children. By default a parent is divided only where its
            parts are known keys.
        length: The column of the links' lengths, which must be finite and 0 or more. An empty cell
            gives NaN. By default it is one called `length` or `distance`, by the same rule as for
            `weight`. Pass "" to read none.
        missing: The text that stands for no parent or no name. By default those are the usual
            marks, such as NULL, NA and -1, unless they have a row of their own. Pass "" to say
            that no text is a mark.
        sheet: The sheet of a workbook, by name or position. By default it is the only visible one
            that has relations.
        language: The preferred language of the texts in RDF, such as "de", which includes `de-CH`.
            Where a node has no such text, English comes next, then text without a language, then
            the first language by its code. A language that no label has is an error.
        support: Whether numbers that name the inner nodes of a Newick tree are support values.
            True drops them, and keeps a name beside one, as in `'98.0:g__Orr'`. False keeps them
            as keys. By default they are dropped, unless they look like ids.
        tree: The tree to read from a Newick file of several, by its position from 0. By default,
            trees of different leaves form a forest, and trees that share a leaf are an error.
        where: The rows to read from a table: for each of some columns, the value or the values
            that a row must have, such as `{"relation": "is_a", "active": 1}`. Values are compared
            as text. A table whose links are of several types needs this; `{}` reads all its rows.
        comments: Whether lines of a table that start with `#` or `%` are comments. By default they
            are, unless they have the cells of a row.

    Returns:
        The pairs as `Relations`, with any labels, weights, lengths and other details. Repeats and
        self-pairs are kept, but a node that is in no pair is not. The attribute `dropped` counts
        what was left out.

    Raises:
        ValueError: The file does not exist, has no pairs, is malformed or exceeds a limit, or an
            option does not apply to the source. Or the result is not sound: it is a flat list or
            upside down, its links are of several types, or its first row may be a header. The
            message names the cause, and shows any call that was found to read the whole source.
        ImportError: The format needs an extra that is not installed.

    Note:
        Delimited links and `nodes.dmp` are streamed, and may have any number of rows. Other files
        are held in memory while they are read. A pipe or a download is copied to a temporary file
        as it is read. The limits are:

        - A line: 1,000,000 characters, except in Newick, JSON, YAML and RDF.
        - A quoted cell that spans lines: the `csv` module's limit, by default 131,072 characters.
        - A table: 20,000 columns. Above its data, 30 title and header rows, and 4,000,000
          characters of comments.
        - A path, an outline or a tree of nested objects: 200 levels. Newick has no such limit.
        - Codes: 1,000 characters each, and 1,000 ranges.
        - A workbook or a Parquet file: 500 MB, packed or unpacked, and 50 million cells. A
          workbook may have 5 million rows, each counted up to its last filled cell.
        - JSON, Turtle and Newick: 500 million characters. RDF/XML: 500 MB.
        - YAML: 50 million characters, and 410 nested objects and lists. Aliases may add a million
          values.
        - Turtle: about 100 nested brackets, as Python's recursion limit allows.
        - An XML entity: 5,000 characters once expanded.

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
    arguments = {name: value for name, value in locals().items() if name != "source"}
    return _read(source, checked_options(arguments), Purpose.HIERARCHY)


def read_either_way(source: object, **options: object) -> Relations:
    """Read as `read_relations` does, for a caller that finds out by itself which way up bare pairs are.

    :meta private:
    """
    return _read(source, checked_options(options), Purpose.EITHER_WAY)


def read_addition(source: object) -> Relations:
    """Read pairs that belong to a larger graph, and so may be flat and share no node.

    :meta private:
    """
    return _read(source, {}, Purpose.ADDITION)


def _read(source: object, options: Options, purpose: Purpose) -> Relations:
    with contextlib.ExitStack() as stack:
        read = functools.partial(read_object, source)
        if isinstance(source, str | os.PathLike):
            text = stack.enter_context(open_text(source, options.get("encoding", "utf-8")))
            read = functools.partial(_read_some, text)
        try:
            return read(options, purpose)
        except Unclear as error:
            # The advised call is made by hand, so it must pass the public reader's check.
            raise with_advice(error, options, lambda trial: read(trial, Purpose.HIERARCHY)) from None


def _read_some(text: TextFile, options: Options, purpose: Purpose) -> Relations:
    """Read a file, which must have a pair."""
    relations = read_file(text, options, purpose)
    left_out = "; ".join(f"{reason}: {count:,}" for reason, count in relations.dropped.items())
    note = f" (left out {left_out})" if left_out else ""
    if not relations:
        raise text.error(f"no relations in the file{note}")
    logger.info("%s: read %d pairs of %d nodes%s", text.name, len(relations), len(relations.nodes), note)
    return relations
