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
#   values         the user's `color`, whose keys `key_finder` looks up
#   value_colouring  the colours of those values, with `colour_bar` for numbers
#   label_choice   which nodes get a label
#   captions       the text of names and captions
#
# The drawing, which needs matplotlib:
#   frame          the room for the picture, its caption and its key
#   canvas         the rings, links and nodes
#   colour_key     the legend or the colour bar
#   lettering      the labels and the caption, with the help of `label_placer` and `fonts`

from .disk_picture import disk
from .explorer import save_explorer
from .tsne_map import tsne

__all__ = ["disk", "save_explorer", "tsne"]
