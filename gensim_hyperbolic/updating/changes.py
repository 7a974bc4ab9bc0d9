"""The report of an update."""

import csv
from collections.abc import Collection
from dataclasses import dataclass, field

from ..core.aliases import FilePath
from ..core.files import replacing
from ..core.keys import Key
from ..core.spreadsheets import escape_formula

_SHOWN = 3  # keys in each line of the printed report


@dataclass(frozen=True, repr=False)
class Changes:
    """What `update`, `move` or `remove` did. It prints as a short report.

    To bring a stored copy of the vectors up to date, first delete the `removed` keys, then rename the `renamed` ones
    all at once, and then write the `changed` ones. The order matters, as the key of an unnamed node of a Newick tree
    can pass to another node.

    Attributes:
        added: The keys that are new. A renamed key is not.
        removed: The keys that are gone. A renamed key is not.
        moved: The keys that stayed and have other direct parents or, in a network, other neighbours.
        renamed: The new key of each old key that was renamed.
        changed: The keys whose vectors are new or differ, with those that `retrain=True` moved.
        kept: The number of vectors that stayed, bit for bit.
        labels: The labels of all those keys.
    """

    added: list[Key]
    removed: list[Key]
    moved: list[Key]
    renamed: dict[Key, Key]
    changed: list[Key]
    kept: int
    labels: dict[Key, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        lines = [self._line("added", self.added), self._line("removed", self.removed), self._line("moved", self.moved)]
        if self.renamed:
            lines.append(self._line("renamed", self.renamed))
        lines.append(f"vectors: {len(self.changed):,} new or changed, {self.kept:,} kept")
        return "\n".join(lines)

    def _line(self, title: str, keys: Collection[Key]) -> str:
        if not keys:
            return f"{title}: 0"
        names = [repr(self.labels.get(key, key)) for key in list(keys)[:_SHOWN]]
        if len(keys) > _SHOWN:
            names.append("...")
        return f"{title}: {len(keys):,} ({', '.join(names)})"

    def save_tsv(self, fname: FilePath) -> None:
        """Write a tab-separated table with a row for each key that the update touched.

        The columns are `key`, `change`, `new_vector`, `former_key` and `label`. The change is "added", "removed",
        "moved", "renamed", or "adjusted" if only the vector changed. `new_vector` is 1 or 0. Keys and
        labels are written as `kv.save_tsv` writes them, so a spreadsheet takes none for a formula.

        Args:
            fname: A path, or a URI that smart_open can write to.
        """
        former_keys = {new_key: old_key for old_key, new_key in self.renamed.items()}
        # A key that is in several lists gets the last of its changes.
        change_of = dict.fromkeys(self.changed, "adjusted")
        change_of.update(dict.fromkeys(former_keys, "renamed"))
        change_of.update(dict.fromkeys(self.moved, "moved"))
        change_of.update(dict.fromkeys(self.added, "added"))
        changed = set(self.changed)

        rows: list[list[Key]] = [["key", "change", "new_vector", "former_key", "label"]]
        for key in self.removed:
            rows.append([key, "removed", 0, "", self.labels.get(key, "")])
        for key, change in change_of.items():
            rows.append([key, change, int(key in changed), former_keys.get(key, ""), self.labels.get(key, "")])
        with replacing(fname, "w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, dialect="excel-tab")
            table.writerows(map(escape_formula, row) for row in rows)
