"""One module for each method, with a Suite named SUITE."""
