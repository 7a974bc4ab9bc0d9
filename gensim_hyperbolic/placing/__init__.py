"""Places a name that the hierarchy has never seen, from its text.

`placer` has the class. It reads texts and links into a `catalogue`; `evidence` picks and describes the candidate
parents of a name, by the `similarities` of their `wording` and of the vectors from `encoders` and `pretrained`; and
`ranker` gives their probabilities. For the command, `review` has the tables of names and suggestions, and `sheets`
their files.

Saved rankers go with the features of `evidence`, in their order: a change there needs a migration that fits them again.
"""

from .placer import TextPlacer

__all__ = ["TextPlacer"]
