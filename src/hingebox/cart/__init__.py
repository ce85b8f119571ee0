"""Classification and regression trees (docs/cart.md)."""
