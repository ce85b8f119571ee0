"""Filling gaps from models of each column given the others (spec/impute.md)."""
