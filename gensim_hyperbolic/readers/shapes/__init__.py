"""Rows or objects to pairs. Each shape turns its input into rows of links, which `links.collect` numbers.

links    a child and its parent in each row; `columns` tells which is which
paths    level columns, or a path column; `path_lines` has one path a line
codes    codes that begin with their parents' codes
nested   objects that hold or name their children
lists    outlines, and a parent followed by its children
"""
