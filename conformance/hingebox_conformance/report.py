"""Verdicts as text and as JUnit XML."""

from collections.abc import Iterator, Mapping, Sequence
from xml.etree import ElementTree

from hingebox_conformance.runner import Verdict

MOST_FAILURES_SHOWN = 10


def report_lines(title: str, verdicts: Sequence[Verdict]) -> Iterator[str]:
    failed = [verdict for verdict in verdicts if verdict.failure]
    yield f"{title}: {len(verdicts) - len(failed)} passed, {len(failed)} failed"
    for name, failure, catches, *_ in failed[:MOST_FAILURES_SHOWN]:
        yield f"  {name}: {failure}" + (f"\n    This case catches {catches}." if catches else "")
    if len(failed) > MOST_FAILURES_SHOWN:
        yield f"  and {len(failed) - MOST_FAILURES_SHOWN} more"
    share, field, size, expected = max(verdict.gap for verdict in verdicts)
    if share:
        yield f"  largest gap: {share:.2g} of the tolerance ({size:.2g} in {field} {expected:.3g})"


def junit_xml(verdicts_by_method: Mapping[str, Sequence[Verdict]]) -> bytes:
    root = ElementTree.Element("testsuites")
    for method, verdicts in verdicts_by_method.items():
        n_failed = sum(verdict.failure is not None for verdict in verdicts)
        counts = {"tests": str(len(verdicts)), "failures": str(n_failed)}
        suite = ElementTree.SubElement(root, "testsuite", counts, name=method)
        for verdict in verdicts:
            case = ElementTree.SubElement(suite, "testcase", classname=method, name=verdict.name)
            if verdict.failure:
                ElementTree.SubElement(case, "failure", message=verdict.failure)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml
