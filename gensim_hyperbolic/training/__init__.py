"""What all training shares.

A model's `state` holds what it has learnt, and `arguments` its checked settings. `loop` runs the epochs of any
trainer, and `progress` reports on them. `graph_method` is the interface of the methods for graphs, and `words` trains
the models of text.
"""
