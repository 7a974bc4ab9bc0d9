"""Looks up the names in samples, and refuses names that were probably meant for other vectors or are spelt wrongly."""

from collections import Counter

from ..core.checks import brief
from ..core.keys import Key, is_missing, lookalike_of, refuse_lookalikes
from ..keyedvectors import PoincareKeyedVectors
from ..keyedvectors.names import UnknownKeyError
from .samples import Block

Bag = list[int]  # the rows of the vectors that a sample's known names stand for

_UNKNOWN_NAMES_SHOWN = 5


class LookUp:
    """The names of one block, looked up in the vectors. Missing values are neither known nor unknown."""

    def __init__(self, kv: PoincareKeyedVectors, block: Block) -> None:
        self._kv = kv
        self._block = block
        # Only the word models keep a bias. A word has no other names, and its letter case counts.
        self._are_words = "bias" in kv.expandos

        counts = Counter(name for sample in block.samples for name in sample)
        self._counts = {name: count for name, count in counts.items() if not self._is_missing(name)}
        self._rows_of_name = {name: [kv.key_to_index[name]] for name in self._counts if name in kv.key_to_index}
        self._add_other_names([name for name in self._counts if name not in self._rows_of_name])
        self._unknown_names = [name for name in self._counts if name not in self._rows_of_name]

    @property
    def unknown_count(self) -> int:
        """How many times the samples hold an unknown name."""
        return sum(self._counts[name] for name in self._unknown_names)

    def bags(self) -> list[Bag]:
        """Return the bag of each sample."""
        bags = []
        for sample in self._block.samples:
            rows = [row for name in sample for row in self._rows_of_name.get(name, ())]
            bags.append(sorted(rows))  # the order of a set varies between runs, and would change the last digits
        return bags

    def refuse_any_unknown(self) -> None:
        """Raise `KeyError` for an unknown name, and `ValueError` for a sample without even a missing value."""
        if self._unknown_names:
            raise self._error_for(self._unknown_names[0])
        if [] in self._block.samples:
            number = self._block.samples.index([]) + 1
            raise ValueError(f"sample {number} is an empty bag; unknown='ignore' gives it zeros")

    def refuse_damaged_codes(self) -> None:
        """Raise `ValueError` for a known name that has changed its type or lost its zeros.

        This does not wait until most names are unknown, as only a few codes of a file may start with a zero.
        """
        if self._unknown_names and not self._are_words:
            resolver = self._kv.resolver()
            for name in self._unknown_names:
                code = resolver.name_with_zeros(name)
                if code is not None and lookalike_of(name, self._kv.key_to_index) is None:
                    raise ValueError(
                        f"{self._block.title} holds {brief(name)}, which is unknown, though {brief(code)} is known. "
                        "Codes change when they are read as numbers, so read them as text, in pandas with dtype=str"
                    )
        refuse_lookalikes(self._unknown_names, self._kv.key_to_index)

    def refuse_many_unknown(self, max_share: float) -> None:
        """Raise `ValueError`, with the commonest unknown names and their near keys, if too many are unknown."""
        total = sum(self._counts.values())
        if self.unknown_count <= max_share * total:
            return
        commonest = sorted(self._unknown_names, key=self._counts.__getitem__, reverse=True)[:_UNKNOWN_NAMES_SHOWN]
        examples = "".join(f"\n  {self._error_for(name)}" for name in commonest)
        raise ValueError(
            f"{self.unknown_count:,} of the {total:,} names in {self._block.title} are unknown, such as:{examples}\n"
            "If that is as expected, pass max_unknown=1 to leave them out"
        )

    def _is_missing(self, name: Key) -> bool:
        return name not in self._kv.key_to_index and (is_missing(name) or name == "")

    def _add_other_names(self, names: list[Key]) -> None:
        """Find the rows for some names that are no keys."""
        if not names or self._are_words:
            return
        resolver = self._kv.resolver()
        for name in names:
            if lookalike_of(name, self._kv.key_to_index) is not None:
                continue  # the number 11 may have been "011" as well as "11"
            keys = resolver.find_all(name)
            if keys:
                self._rows_of_name[name] = self._kv.rows_of(keys).tolist()

    def _error_for(self, name: Key) -> KeyError:
        if self._are_words:
            return UnknownKeyError(name, self._kv.key_to_index)
        return self._kv.resolver().error_for(name)
