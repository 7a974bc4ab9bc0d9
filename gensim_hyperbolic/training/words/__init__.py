"""Methods for plain text, on `word_method`.

`corpus` streams tokens and `vocabulary` numbers them. `skip_gram` trains on that stream. `cooccurrence` counts it,
for GloVe's `adagrad` to train on or for `word_network` to turn into a graph.
"""
