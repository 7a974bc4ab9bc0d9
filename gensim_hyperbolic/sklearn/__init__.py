"""Features for scikit-learn. This package needs the `sklearn` extra, and so is not imported with the rest."""

#   vectorizer   the transformer
#   samples      splits the input into samples of names
#   bags         looks the names up, and refuses those that look wrong
#   pooling      chooses landmarks, and turns bags into numbers

from ..core.extras import import_extra

import_extra("sklearn", "sklearn")  # if it is missing, say which extra to install

from .vectorizer import PoincareVectorizer  # noqa: E402

__all__ = ["PoincareVectorizer"]
