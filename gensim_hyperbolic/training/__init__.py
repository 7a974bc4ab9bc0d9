"""Moves the points of a `state`. `loop` runs the epochs of any method.

Methods for graphs, `ranking` and `published`, build on `graph_method` and are listed in `methods`. They share their
`arguments`, `start`, `ordering` and `calibrate`. Methods for text are in `words`.
"""
