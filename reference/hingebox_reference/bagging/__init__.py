"""Bagged MARS and the non-negative garrote (spec/bagging.md). The hot loops are MARS's."""
