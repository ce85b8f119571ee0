"""Checks that an implementation makes the reference's decisions (docs/backends.md)."""
