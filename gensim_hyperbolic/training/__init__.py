"""Turns a graph into points.

`layout` and `start` give the first points. `plan` orders the nodes for the kernels, and `recipe` picks the numbers
from the graph's shape. `descent` (the tuned method) and `sgd` (the published one) each run an epoch, and `run` drives
them. `calibrate` then fits the probabilities.
"""
