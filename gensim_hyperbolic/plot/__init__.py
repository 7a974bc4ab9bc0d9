"""Pictures of vectors and their relations. `disk` and `tsne` need the extra `plot`, and import it when called.

scene        the points, names, links and spanning tree that every picture starts from
colouring    which nodes share a colour: top branches, or highlighted subtrees
palette      the colours, dealt so that neighbours differ
captions     the words that say how to read a picture
naming       which nodes ask for a label, and the text that they show
projection   each node's distance from the centre and its angle, in any dimension
scales       from distance to radius on the page
curves       links as runs of points

disk_picture, tsne_map    the two pictures
canvas, labels, fonts     the only modules that import matplotlib
explorer                  fills the template and scripts in page/
"""

from .disk_picture import disk
from .explorer import save_explorer
from .tsne_map import tsne

__all__ = ["disk", "save_explorer", "tsne"]
