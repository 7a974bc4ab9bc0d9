"""What an update did."""

import csv
import os
from dataclasses import dataclass, field

from ..core.files import replacing
from ..core.keys import Key, key_text

_SHOWN = 3


@dataclass(frozen=True, repr=False)
class Changes:
    """What `update`, `move` or `remove` did. It prints as a short report.

    Attributes:
        added, removed: the keys that came and went, but for renamed ones.
        moved: the keys that stayed, with other direct parents; in a network, with other neighbours.
        renamed: the new key of each old one that was renamed.
        changed: the keys whose vectors are new or differ. A copy of the vectors needs only these written again, the
            removed ones deleted, and the renamed ones renamed.
        kept: how many vectors stayed, bit for bit.
    """

    added: list[Key]
    removed: list[Key]
    moved: list[Key]
    renamed: dict[Key, Key]
    changed: list[Key]
    kept: int
    labels: dict[Key, str] = field(default_factory=dict)  # of all those keys

    def __repr__(self) -> str:
        def line(name: str) -> str:
            keys = list(getattr(self, name))
            names = [repr(self.labels.get(key, key)) for key in keys[:_SHOWN]] + ["..."] * (len(keys) > _SHOWN)
            return f"{name}: {len(keys):,}" + f" ({', '.join(names)})" * bool(keys)

        kinds = ("added", "removed", "moved", *["renamed"] * bool(self.renamed))
        return "\n".join([*map(line, kinds), f"vectors: {len(self.changed):,} new or changed, {self.kept:,} kept"])

    def save_tsv(self, fname: str | os.PathLike) -> None:
        """Write a row for each key: what happened to it, whether its vector changed, its former key and its label."""
        former, changed = {new: old for old, new in self.renamed.items()}, set(self.changed)
        groups = {"adjusted": self.changed, "renamed": former, "moved": self.moved, "added": self.added}
        kinds = {key: kind for kind, keys in groups.items() for key in keys}
        rows = [(key, "removed", False, "") for key in self.removed]
        rows += [(key, kind, key in changed, key_text(former.get(key, ""))) for key, kind in kinds.items()]
        with replacing(fname, "w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, dialect="excel-tab")
            table.writerow(["key", "change", "new_vector", "former_key", "label"])
            table.writerows(
                [key_text(key), kind, int(is_new), old, self.labels.get(key, "")] for key, kind, is_new, old in rows
            )
