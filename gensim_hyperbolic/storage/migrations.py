"""Opens what earlier formats saved."""

import sys

from ..core import relations
from . import saving


def serve_former_modules() -> None:
    """Pickles name these modules."""
    sys.modules |= {"gensim_hyperbolic._persistence": saving, "gensim_hyperbolic.relations": relations}
