"""Boxes, discs and points in bulk, and the spatial index that tells which of them meet."""
