"""The method for pairs that are only evidence, such as those found in text. Some are wrong, and most are absent.

`counts` adds up the pairs, `pair_trainer` fits the points to them, `scoring` weighs the points against the counts, and
`link_choice` picks a hierarchy by those scores. `noisy_method` joins them.
"""

from .noisy_method import NoisyMethod

__all__ = ["NoisyMethod"]
