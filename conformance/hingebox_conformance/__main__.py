"""The conformance command. It uses argparse, so that NumPy and cffi are all that it needs."""

import argparse
import sys
from collections.abc import Sequence
from itertools import chain

from hingebox_backends import load_backend
from hingebox_conformance.runner import failures
from hingebox_conformance.suite import load_suite, method_names
from hingebox_conformance.vectors import committed_vectors, generated_vectors
from hingebox_reference.errors import InputError

MOST_FAILURES_SHOWN = 10


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 0 if every case passes, else 1."""
    options = _parser().parse_args(arguments)
    try:
        backend = load_backend(options.backend)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    n_failed = 0
    for method in options.method or method_names():
        suite, committed = load_suite(method), committed_vectors(method)
        generated = generated_vectors(suite, options.cases, options.seed)
        failed = failures(suite, chain(committed, generated), backend)
        n_failed += len(failed)
        print(
            f"{method} on {backend.name}: {len(committed)} vectors and {options.cases} generated "
            f"cases, {len(failed) or 'none'} failed"
        )
        for name, failure in failed[:MOST_FAILURES_SHOWN]:
            print(f"  {name}: {failure}")
    return 1 if n_failed else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hingebox conformance", description="Check a backend against the NumPy reference."
    )
    parser.add_argument("--backend", help="default: the active backend")
    parser.add_argument("--method", action="append", choices=method_names(), help="default: all")
    parser.add_argument("--cases", type=int, default=50, help="generated cases for each method")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the first of them")
    return parser


if __name__ == "__main__":
    sys.exit(main())
