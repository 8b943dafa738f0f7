"""JUnit XML: a suite for each config, and a case for each finding and each rule without one."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from featlint.core.findings import SEVERITIES, Finding
from featlint.core.result import Result
from featlint.core.text import listed
from featlint.output.formats import text, wording
from featlint.output.safe import visible

COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class Case(NamedTuple):
    name: str
    outcome: str | None = None  # the child element; none for a plain pass
    lines: tuple[str, ...] = ()


def render(results: list[Result]) -> str:
    root = Element("testsuites", name="featlint")
    seen: Counter[str] = Counter()
    for result in results:
        subject = visible(wording.subject(result) or "featlint")
        suite = SubElement(root, "testsuite", name=subject)
        for case in _cases(result):
            # GitLab drops all but the first of cases with one name.
            name = visible(case.name)
            seen[name] += 1
            name += f" ({seen[name]})" if seen[name] > 1 else ""
            element = SubElement(suite, "testcase", classname=subject, name=name)
            if case.outcome:
                child = SubElement(element, case.outcome)
                child.text = "\n".join(map(visible, case.lines))
                if case.outcome in COUNTS.values():
                    child.set("message", visible(case.lines[0]))
        summary = f"{text.context(result)}\n{text.verdict(result)}"
        SubElement(suite, "system-out").text = summary.lstrip()
    for parent in (root, *root):
        parent.set("tests", str(len(parent.findall(".//testcase"))))
        for attribute, tag in COUNTS.items():
            parent.set(attribute, str(len(parent.findall(f".//{tag}"))))
    indent(root)
    # ASCII with character references is right whatever encoding standard output has.
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "us-ascii").decode()


def _cases(result: Result) -> Iterator[Case]:
    failing = SEVERITIES[: SEVERITIES.index(result.fail_on) + 1]
    for finding in result.findings:
        outcome = "failure" if finding.severity in failing else "system-out"
        yield Case(_name(finding), outcome, (wording.headline(finding), *wording.details(finding)))
    for finding, reason in wording.accepted(result):
        yield Case(_name(finding), "skipped", (reason, wording.headline(finding)))
    for blocker in result.blockers or []:
        yield Case("sign-off", "failure", (blocker,))
    for skip in result.skipped:
        outcome = "error" if wording.unfinished(skip) else "skipped"
        yield Case(skip.rule, outcome, (f"{wording.SKIPS[skip.status]}: {skip.reason}",))
    yield from (Case(rule.rule) for rule in result.rules if rule.status == "passed")


def _name(finding: Finding) -> str:
    names = listed(sorted(finding.features))
    return f"{finding.rule}: {names}" if names else finding.rule
