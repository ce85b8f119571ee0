"""Generalized additive models by backfitting (spec/gam.md)."""
