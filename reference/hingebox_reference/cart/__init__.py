"""Classification and regression trees (spec/cart.md). Start at fit.py."""
