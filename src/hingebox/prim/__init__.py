"""PRIM: estimators, peeling by hand, boxes and their plots (docs/prim.md)."""
