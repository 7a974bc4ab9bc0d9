"""Pictures of vectors and their relations.

`disk` and `tsne` need the `plot` extra, and import it when called. `save_explorer` needs no extra.
"""

# The three public calls:
#   disk_picture, tsne_map, explorer (which fills the template and scripts in page/)
#
# What they show, worked out with NumPy alone:
#   scene          the points, names, links and spanning tree that every picture starts from
#   projection     each node's distance from the centre and its angle, in any dimension
#   scales         from distance to radius on the page
#   curves         links as runs of points
#   colouring      which nodes share a colour, and `palette`, the colours
#   label_choice   which nodes get a label
#   captions       the text of names and captions
#
# The drawing, which needs matplotlib:
#   canvas         the axes, rings, links and nodes
#   lettering      the labels, legend and caption, with the help of `label_placer` and `fonts`

from .disk_picture import disk
from .explorer import save_explorer
from .tsne_map import tsne

__all__ = ["disk", "save_explorer", "tsne"]
