"""Workflow commands, which GitHub Actions shows as annotations on the pull request."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from featlint.core.findings import Location
from featlint.core.result import Result
from featlint.output.formats import text, wording
from featlint.output.formats.places import pin
from featlint.output.safe import visible

LEVELS = {"error": "error", "warning": "warning", "info": "notice"}
SHOWN = 10  # of each level, in one step
IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


class Annotation(NamedTuple):
    level: str
    title: str
    place: Location | None
    lines: list[str]

    def __str__(self) -> str:
        where = {"file": self.place.path, "line": str(self.place.line)} if self.place else {}
        properties = ",".join(
            f"{key}={visible(value).translate(IN_PROPERTY)}"
            for key, value in {"title": f"featlint ({self.title})", **where}.items()
        )
        message = "%0A".join(visible(line).replace("%", "%25") for line in self.lines)
        return f"::{self.level} {properties}::{message}"


def render(results: list[Result]) -> str:
    annotations = [annotation for result in results for annotation in _annotations(result)]
    lines = [str(annotation) for annotation in annotations]
    if any(count > SHOWN for count in Counter(a.level for a in annotations).values()):
        lines.append(f"GitHub shows {SHOWN} annotations of each level. This log has all of them.")
    for result in results:
        lines += [text.context(result), text.verdict(result, named=len(results) > 1)]
    return "\n".join(filter(None, lines))


def _annotations(result: Result) -> Iterator[Annotation]:
    top = pin(None, result)
    for skip in filter(wording.unfinished, result.skipped):
        yield Annotation("error", skip.rule, top, [f"{wording.SKIPS[skip.status]}: {skip.reason}"])
    for blocker in result.blockers or []:
        yield Annotation("error", "sign-off", top, [blocker])
    for finding in result.findings:
        # The log hides the properties, so the message repeats the place.
        lines = [wording.headline(finding), *wording.details(finding)]
        level = LEVELS[finding.severity or "info"]
        yield Annotation(level, finding.rule, pin(finding.location, result), lines)
