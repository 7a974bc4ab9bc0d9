"""Thin gensim-style classes. They check arguments and hold a state; the work is done in `training`.

`poincare` and `word_models` build on `base`. `hierarchy`, `link_hints` and `fit_check` set the vectors beside the
given pairs, and `sweeps` trains many models.
"""
