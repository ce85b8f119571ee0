"""Fitted models as Python, SQL and LaTeX (docs/export.md)."""
