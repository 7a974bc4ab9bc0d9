"""A corpus whose right answer is known: each sentence draws on one topic, and on words that all topics share."""

import numpy as np

TOPICS = ("farm", "sea", "law", "song")


def topic_sentences(count=400, seed=0):
    random = np.random.default_rng(seed)
    pools = [[f"{topic}{number}" for number in range(8)] + ["the", "of"] for topic in TOPICS]
    return [random.choice(pools[number % len(pools)], 8).tolist() for number in range(count)]


def share_of_neighbours_on_topic(kv):
    words = [word for word in kv.index_to_key if word[-1].isdigit()]
    return np.mean([near[:-1] == word[:-1] for word in words for near, _ in kv.most_similar(word, 3)])


def as_text(sentences):
    return "".join(" ".join(sentence) + "\n" for sentence in sentences)


SENTENCES = topic_sentences()
