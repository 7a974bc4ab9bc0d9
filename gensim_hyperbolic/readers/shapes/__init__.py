"""A table, or nested objects, to rows of links, which `collect` numbers.

links    a child and its parent in each row; `columns` tells which is which, and `link_types` chooses rows
paths    level columns, or a column of paths
codes    codes that begin with their parents' codes
lists    a node followed by its children, or by its parents
outline  indented text
nested   objects that hold or name their children
"""
