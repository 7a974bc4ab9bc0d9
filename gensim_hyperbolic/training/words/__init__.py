"""Training on plain text.

corpus         streams the tokens of sentences or of a file
vocabulary     counts the words, and turns the stream into arrays of word numbers
cooccurrence   counts the pairs of words that share a window
word_trainer   what the two trainers share
skip_gram      skip-gram, which trains on the stream
glove          GloVe, which trains on the counts of pairs
word_network   turns the counts of pairs into a network, for `PoincareModel`
"""
