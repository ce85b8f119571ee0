"""Patching a mistake into the reference, to see that the vectors catch it."""

from hingebox_backends import load_backend
from hingebox_conformance.runner import failures
from hingebox_conformance.suite import load_suite
from hingebox_conformance.vectors import committed_vectors


def wrapped(owner, name, mistake):
    """Return what monkeypatch.setattr needs to call `mistake` with the right function first."""
    right = getattr(owner, name)
    return owner, name, lambda *arguments: mistake(right, *arguments)


def last_of_the_tied(first, scores, tolerance):
    return len(scores) - 1 - first(scores[::-1], tolerance)


def failing_vectors(method):
    """A crash does not count, since it may mean only that the patch was wrong."""
    failed = failures(load_suite(method), committed_vectors(method), load_backend("reference"))
    return [verdict for verdict in failed if not verdict.failure.startswith("raised")]
