"""Multivariate adaptive regression splines (spec/mars.md). Start reading at fit.py."""
