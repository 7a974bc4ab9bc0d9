"""Fits distances to path lengths. `stress` moves the `subtrees` of a `first_layout`; `new_row` places one point."""
