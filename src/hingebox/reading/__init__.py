"""From a file as people save it to a typed frame (docs/reading-files.md)."""
