import re
import warnings

from gensim_hyperbolic import read_relations


def advised(source, **options):
    """The options in the call that a message shows, and whether that message was an error."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            read_relations(source, **options)
            message, is_error = " ".join(str(warning.message) for warning in caught), False
        except ValueError as error:
            message, is_error = str(error), True
    (call,) = re.findall(r"read_relations\(\.\.\., (.*?)\), or --", message)
    return eval(f"dict({call})"), is_error
