"""Generalized additive models (docs/gam.md)."""
