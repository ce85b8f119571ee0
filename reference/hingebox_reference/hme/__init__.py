"""Hierarchical mixtures of experts, fitted by EM (spec/hme.md)."""
