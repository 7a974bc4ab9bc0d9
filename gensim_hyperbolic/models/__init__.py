"""Thin gensim-style classes. They check arguments and keep state; the work is done in `training`."""
