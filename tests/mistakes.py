"""Patching a mistake into the reference, to see that the vectors catch it."""

from hingebox_backends import load_backend
from hingebox_conformance.runner import backend_answerer, verdicts
from hingebox_conformance.suite import load_suite
from hingebox_conformance.vectors import committed_vectors


def wrapped(owner, name, mistake):
    """Return what monkeypatch.setattr needs to call `mistake` with the right function first."""
    right = getattr(owner, name)
    return owner, name, lambda *arguments: mistake(right, *arguments)


def last_of_the_tied(first, scores, tolerance):
    return len(scores) - 1 - first(scores[::-1], tolerance)


def failing_vectors(method):
    """Say whether there are any. A crash does not count: the patch itself may be wrong."""
    suite = load_suite(method)
    ask = backend_answerer(suite, load_backend("reference"))
    judged = verdicts(suite, committed_vectors(method), ask)
    return any(v.failure and not v.failure.startswith("raised") for v in judged)


def tied_last_first(right, scores, tolerance):
    return (len(scores) - 1 - at for at in right(scores[::-1], tolerance))
