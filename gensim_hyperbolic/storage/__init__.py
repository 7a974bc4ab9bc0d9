"""Saved files: `framing` lays them out, `saving` has `save` and `load`, and `migrations` opens the older formats."""
