"""The default method on a network.

`averaging` gives the first points. `likely_edges` ranks the edges that each node may lack, and `network_trainer` puts
those just behind the node's neighbours. `network_recipe` holds the numbers of all three.
"""

from .averaging import averaged_points
from .network_recipe import recipe_for
from .network_trainer import NetworkTrainer

__all__ = ["NetworkTrainer", "averaged_points", "recipe_for"]
