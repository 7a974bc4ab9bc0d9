"""The gensim-style classes. They check arguments and hold a state; `methods`, `updating` and `training` do the work.

`poincare` and `word_models` build on `base`, and `model_settings` checks the first one's arguments. `hierarchy` answers
from the given pairs, `link_hints` sets the vectors against them, `missing_edges` suggests a network's edges, and
`sweeps` trains many models.
"""
