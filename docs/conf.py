"""Sphinx's settings. Build the manual with `sphinx-build docs build/manual`."""

import inspect

from sphinx.application import Sphinx

import gensim_hyperbolic

project = "gensim_hyperbolic"
release = gensim_hyperbolic.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
default_role = "code"
myst_heading_anchors = 3
smartquotes = False  # quoted values in docstrings must paste as Python

autodoc_default_options = {"members": True, "inherited-members": True}
autodoc_inherit_docstrings = False
autodoc_typehints = "none"
napoleon_use_ivar = True
napoleon_attr_annotations = False
napoleon_custom_sections = ["Returns"]  # as plain text, or all before a colon is taken for a type
toc_object_entries_show_parents = "hide"

html_show_copyright = False
html_theme_options = {"page_width": "1280px", "sidebar_width": "340px"}
html_sidebars = {"**": ["about.html", "searchfield.html", "navigation.html", "localtoc.html"]}


def skip_foreign(app: Sphinx, what: str, name: str, member: object, *_: object) -> bool | None:
    """Leave out the methods that a class inherits from another library, which documents them."""
    if isinstance(member, property):
        member = member.fget
    module = getattr(member, "__module__", None) or ""
    if inspect.isroutine(member) and not module.startswith("gensim_hyperbolic"):
        return True
    return None  # Sphinx decides


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", skip_foreign)
