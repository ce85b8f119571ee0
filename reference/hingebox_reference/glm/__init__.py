"""Generalized linear models (spec/glm.md), for MARS, mixtures of experts and additive models."""
