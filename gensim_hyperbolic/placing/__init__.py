"""Places a name that the hierarchy has never seen, from its text.

`placer.TextPlacer` reads a model's texts and links into a `catalogue`. A new name then takes four steps, of which
`candidates` runs the first three:

1. `similarities` compares it with every node. A `text_index` holds the nodes' vectors, which are made from the terms
   that `wording` finds or by one of the `encoders`.
2. `shortlist` picks a few dozen candidate parents by a rough score.
3. `features` describes each candidate by a row of numbers.
4. `ranker` turns those rows into probabilities, with a `network` that scikit-learn fits.

For a batch, `new_families` then lowers the probabilities of names whose parents are probably new too.

A `pretrained` encoder is one that is given by name. It follows the `encoder_settings` of its repository.

For the command, `review` makes and reads the tables of names and suggestions, and `sheets` handles their files.

A saved ranker has a weight for each feature, in order. So a change to the features needs a migration that fits saved
rankers again.
"""

from .placer import TextPlacer

__all__ = ["TextPlacer"]
