"""The conformance command. It uses argparse, so that NumPy and cffi are all that it needs."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from hingebox_backends import INSTRUCTION_SETS, load_backend, use_instruction_set
from hingebox_conformance.port import Port
from hingebox_conformance.report import junit_xml, report_lines
from hingebox_conformance.runner import Verdict, backend_answerer, verdicts
from hingebox_conformance.suite import load_suite, method_names
from hingebox_conformance.vectors import committed_vectors, generated_vectors, json_lines
from hingebox_reference.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 0 if some cases ran and all of them passed, else 1."""
    options = _parser().parse_args(arguments)
    results: dict[str, list[Verdict]] = {}
    try:
        if options.instruction_set:
            use_instruction_set(options.instruction_set)
        subject = options.command or load_backend(options.backend).name
        for method in options.method or method_names():
            if not _is_supplied(method, options):
                print(f"{method} on {subject}: not supplied", flush=True)
                continue
            results[method] = list(_check(method, options))
            print(*report_lines(f"{method} on {subject}", results[method]), sep="\n", flush=True)
        if not results:
            raise InputError(f"The backend {subject!r} supplies none of these methods.")
        if options.junit:
            options.junit.write_bytes(junit_xml(results))
        failed = [verdict.vector for verdict in chain(*results.values()) if verdict.vector]
        if options.failures:
            options.failures.write_text(json_lines(failed), encoding="utf-8")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return int(bool(failed))


def _is_supplied(method: str, options: argparse.Namespace) -> bool:
    """A plug-in borrows the kernels that it lacks, and they would pass in its name."""
    needed = load_suite(method).runs_on or method
    return options.command is not None or load_backend(options.backend).supplies(needed)


def _check(method: str, options: argparse.Namespace) -> Iterator[Verdict]:
    suite = load_suite(method)
    vectors = chain(
        committed_vectors(method), generated_vectors(suite, options.cases, options.seed)
    )
    if options.command is None:
        yield from verdicts(suite, vectors, backend_answerer(suite, load_backend(options.backend)))
        return
    with closing(Port(options.command, options.timeout)) as port:
        yield from verdicts(suite, vectors, port)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hingebox conformance",
        description="Check a backend, or a port in any language, against the NumPy reference.",
    )
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--backend", help="default: the active backend")
    subject.add_argument("--command", help='a program that answers JSON lines, as "node port.js"')
    add = parser.add_argument
    add("--method", action="extend", nargs="+", choices=method_names(), help="default: all")
    add("--cases", type=_count, default=50, help="generated cases for each method (default: 50)")
    add("--seed", type=_count, default=0, help="the seed of the first of them (default: 0)")
    add("--timeout", type=_seconds, default=20.0, help="for each answer of a program (default: 20)")
    add("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")
    add("--failures", type=Path, metavar="FILE", help="also write the failed cases as vectors")
    add("--instruction-set", choices=INSTRUCTION_SETS, help="force one on the C code")
    return parser


def _count(text: str) -> int:
    if not text.isdigit():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def _seconds(text: str) -> float:
    if not 0.0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")
    return float(text)


if __name__ == "__main__":
    sys.exit(main())
