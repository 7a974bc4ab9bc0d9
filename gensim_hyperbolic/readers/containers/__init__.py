"""Bytes to a table or to nested objects. A container knows nothing of hierarchies.

table       `Table`, which every shape of rows reads
grid        finds the header among rows, for all containers that have none of their own
delimited   text, which `cells` splits
path_lines  text with one path on each line
workbook    .xlsx and .ods
frames      DataFrames and Parquet
documents   JSON, JSON Lines and YAML
"""
