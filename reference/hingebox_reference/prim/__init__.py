"""The patient rule induction method (spec/prim.md)."""
