"""Thin gensim-style classes. They check arguments and hold a state; the work is done in `training`."""
