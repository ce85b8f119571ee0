"""Bagged MARS and the non-negative garrote (docs/bagging.md)."""
