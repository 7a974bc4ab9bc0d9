"""Bytes to rows or objects. A container knows nothing of hierarchies.

table      `Table`, the rows that every table shape reads; `layout` finds the header in a grid of cells
delimited  text, split by `cells`
workbook   .xlsx and .ods
frames     DataFrames and Parquet
documents  JSON, JSON Lines and YAML, as objects; and the table in such objects
"""
