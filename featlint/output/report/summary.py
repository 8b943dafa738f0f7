"""Page one: the verdict, the scores, and as much of each list as one page holds."""

import math

from msgspec import Struct
from msgspec.structs import replace

from featlint.core.findings import SEVERITIES, Finding
from featlint.core.result import Result, Score, Scores
from featlint.core.text import counted, listed
from featlint.output.report.phrases import clipped, known, places, width
from featlint.output.report.scales import Scale, scale

QUESTION = "dominant-feature"
LINE = 54  # ems of text on one line of a list
MOST = 20  # items of one list
SCORES = {
    "configured": "As configured",
    "without_leaks": "Without suspected leaks",
    "recommended": "As recommended",
    "all_candidates": "All clean candidates",
    "test": "On the test rows",
}
SKIPS = {
    "crashed": "Crashed",
    "not-assessed": "Not assessed",
    "not-run": "Not run",
    "not-applicable": "Does not apply",
}


class Numbered(Struct):
    number: int
    finding: Finding
    blocks: bool
    asks: bool


class Item(Struct):
    text: str
    label: str = ""
    tone: str = ""
    number: int | None = None  # of the finding

    @property
    def lines(self) -> float:
        """With its link, and the gap below it."""
        return math.ceil((width(self.text) + 6) / LINE) + 0.25


class Listing(Struct):
    items: list[Item]
    more: int  # left off the page


class Summary(Struct, kw_only=True):
    tone: str
    headline: str
    reason: str
    blocks: Listing
    questions: Listing
    skipped: Listing
    others: Listing
    scores: list[tuple[str, str, Score]]  # key, label, score
    axis: Scale
    places: int


def numbered(result: Result) -> list[Numbered]:
    """The open findings, gravest first."""

    def rank(finding: Finding) -> int:
        return SEVERITIES.index(finding.severity or "warning")

    ordered = sorted(result.findings, key=lambda found: (rank(found), found.rule != QUESTION))
    limit = SEVERITIES.index(result.fail_on)
    return [
        Numbered(number, finding, rank(finding) <= limit, finding.rule == QUESTION)
        for number, finding in enumerate(ordered, 1)
    ]


def summarise(result: Result, findings: list[Numbered], lines: int) -> Summary:
    blocks = [_item(one) for one in findings if one.blocks]
    others = [_item(one) for one in findings if not one.blocks and not one.asks]
    questions = [_item(one) for one in findings if one.asks]
    tone, headline, reason = _verdict(result, len(blocks), len(questions))
    if result.blockers:
        blocks = [Item(blocker, "Blocker", "error") for blocker in result.blockers]
    scores = _scores(result.scores)
    ends = [end for _, _, score in scores for end in (score.low, score.mean, score.high)]
    # Each part of the page that is absent leaves room for more lines.
    absent = len(SCORES) - len(scores) + (not others) + (not (result.waived or result.known))
    spare = 2 * absent if lines else 0
    fitted = _fitted([blocks, questions, _skipped(result), others], lines + spare)
    return Summary(
        tone=tone,
        headline=headline,
        reason=reason,
        blocks=fitted[0],
        questions=fitted[1],
        skipped=fitted[2],
        others=fitted[3],
        scores=scores,
        axis=scale(ends, 170),
        places=max(places(ends), 3 if all(abs(e) < 10 for e in ends if known(e)) else 0),
    )


def _verdict(result: Result, blocking: int, questions: int) -> tuple[str, str, str]:
    """The tone, the headline, and the reason for it."""
    if result.blockers:
        stops = counted(len(result.blockers), "point")
        return "fail", "Not ready to sign", f"{stops} must be settled first."
    if result.verdict == "incomplete":
        stopped = sum(skip.status in ("crashed", "not-assessed") for skip in result.skipped)
        return "incomplete", "Incomplete", f"{counted(stopped, 'rule')} could not reach an answer."
    if result.verdict == "fail":
        verb = "blocks" if blocking == 1 else "block"
        return "fail", "Fail", f"{counted(blocking, 'finding')} {verb} this feature set."
    if result.blockers is not None:
        return "pass", "Ready to sign", "Nothing blocks this feature set."
    if result.data is None:
        return "pass", "Pass", "Nothing blocks, but no data was read."
    if questions:
        return "pass", "Pass", f"Nothing blocks, with {counted(questions, 'question')} open."
    return "pass", "Pass", "Nothing blocks this feature set."


def _item(one: Numbered) -> Item:
    severity = one.finding.severity or "warning"
    return Item(one.finding.message, severity.capitalize(), severity, one.number)


def _skipped(result: Result) -> list[Item]:
    """One item for each reason, the gravest first."""
    groups: dict[tuple[str, str], list[str]] = {}
    for skip in sorted(result.skipped, key=lambda skip: list(SKIPS).index(skip.status)):
        groups.setdefault((skip.status, skip.reason), []).append(skip.rule)
    return [
        Item(f"{listed(rules, 8)}: {reason.rstrip('.')}.", SKIPS[status], status)
        for (status, reason), rules in groups.items()
    ]


def _scores(scores: Scores | None) -> list[tuple[str, str, Score]]:
    found = ((key, label, getattr(scores, key, None)) for key, label in SCORES.items())
    return [(key, label, score) for key, label, score in found if score]


def _fitted(lists: list[list[Item]], lines: int) -> list[Listing]:
    """Whole messages if they fit, else shorter ones, else fewer. Later lists give way first."""
    for lengths in ((6, 6, 3, 4), (6, 6, 2, 2), (4, 4, 2, 2), (3, 3, 2, 2), (2, 2, 2, 2)):
        listings = [
            Listing(
                [replace(item, text=clipped(item.text, LINE * most - 10)) for item in items[:MOST]],
                len(items[MOST:]),
            )
            for items, most in zip(lists, lengths, strict=True)
        ]
        if _lines(listings) <= lines:
            return listings
    for listing in reversed(listings):
        while len(listing.items) > 1 and _lines(listings) > lines:
            listing.items.pop()
            listing.more += 1
    return listings


def _lines(listings: list[Listing]) -> float:
    return sum(
        sum(item.lines for item in listing.items) + (listing.more > 0 or not listing.items)
        for listing in listings
    )
