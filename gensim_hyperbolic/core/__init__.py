"""Pairs and their graph, the two spaces and their search, and the checks, files and threads that all else uses."""
