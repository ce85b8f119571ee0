"""Missing data: dropping incomplete rows, filling gaps, and reporting on them."""
