"""The MARS estimators, with their text, tables and plots."""
