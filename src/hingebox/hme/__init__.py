"""Hierarchical mixtures of experts (docs/hme.md)."""
