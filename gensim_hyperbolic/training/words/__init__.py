"""From plain text to training samples.

`corpus` streams tokens and `vocabulary` numbers them. `skip_gram` trains on that stream. `cooccurrence` counts it,
for `glove` to train on or for `relations` to turn into a network. The public classes are in `models`.
"""
