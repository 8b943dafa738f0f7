"""Page one: the verdict, the scores, and as much of each list as one page holds."""

import math
from collections import Counter

from msgspec import Struct

from featlint.core.findings import SEVERITIES
from featlint.core.result import Result
from featlint.core.text import counted, listed
from featlint.output.formats import wording
from featlint.output.formats.groups import rank
from featlint.output.report import basis, scoring
from featlint.output.report.findings import Shown
from featlint.output.report.listings import LINE, Item, Listing, fitted
from featlint.output.report.phrases import clipped, known, places, sentence, width
from featlint.output.report.scales import Scale, scale

ROOMY = 6  # the lines that wider spacing takes
ROW = 1.4  # the lines that a row of a table takes
CARRIERS, FEWEST_CARRIERS = 8, 4
SKIPS = {"crashed": "Crashed", "not-assessed": "Not assessed", "not-run": "Not run"}
UNSEEN = {
    "build": "was not replayed, so nothing rules out a look-ahead",
    "code": "was not read for what it does with the test rows",
    "serving": "were not compared with the table",
}


class Summary(Struct, kw_only=True):
    tone: str
    headline: str
    reason: str
    stand_in: str  # says so, if the scores are not of the user's model
    facts: dict[str, str]
    blocks: Listing
    questions: Listing
    others: Listing
    skipped: Listing
    unseen: list[Item]
    scores: list[scoring.Scored]
    bias: str  # what the selection does to the scores
    advice: str
    carriers: list[basis.Carrying]
    more_carriers: int
    timings: str
    roomy: bool  # the page has space to spare
    axis: Scale
    places: int


def summarise(result: Result, findings: list[Shown], lines: int) -> Summary:
    defects = [one for one in findings if not one.asks]
    blocks = [_item(one, detail=True) for one in defects if one.blocks]
    mild = [one for one in defects if not one.blocks]
    others = list(map(_item, mild))
    questions = [_item(one) for one in findings if one.asks]
    # A blocker that names an open finding says less than the finding itself does.
    repeats = tuple(f"The `{each.rule}` " for each in result.findings)
    blocks += [
        Item(b, "Blocker", "error") for b in result.blockers or [] if not b.startswith(repeats)
    ]
    ems = (2 if lines else 1) * LINE - 6  # with no lines to give, all is as short as it can be
    facts = {term: clipped(text, ems) for term, text in basis.facts(result).items()}
    scores, unseen, carriers = scoring.scores(result), _unseen(result), basis.carrying(result)
    advice, bias, stand_in = (
        clipped(scoring.advice(result), ems),
        scoring.bias(result),
        scoring.stand_in(result),
    )
    texts = (*facts.values(), *(item.text for item in unseen), advice, bias, *result.loosened)
    room = lines - sum(math.ceil(width(text) / LINE) for text in texts) - ROW * len(scores)
    room -= 2 * (bool(others) + bool(stand_in) + bool(result.waived or result.known))
    room -= sum(row.score.model != scores[0].score.model for row in scores)
    items = [blocks, questions, _skipped(result), others]
    shown = carriers[:CARRIERS]
    # Where space is short, warnings give way first, and then the lesser features.
    if len(mild) > 1 and _lines(items) + ROW * len(shown) > room:
        items[-1] = [_together(mild)]
    if _lines(items) + ROW * len(shown) > room:
        shown = carriers[: FEWEST_CARRIERS if lines else 2]
    room -= ROW * len(shown)
    lists = fitted(items, lines and max(int(room), 1))
    ends = [end for row in scores for end in (row.score.low, row.score.mean, row.score.high)]
    tone, headline, reason = _verdict(result)
    return Summary(
        tone=tone,
        headline=headline,
        reason=reason,
        stand_in=stand_in,
        facts=facts,
        blocks=lists[0],
        questions=lists[1],
        skipped=lists[2],
        others=lists[3],
        unseen=unseen,
        scores=scores,
        bias=bias,
        advice=advice,
        carriers=shown,
        more_carriers=len(carriers) - len(shown),
        timings=basis.timings(result),
        roomy=sum(listing.lines for listing in lists) + ROOMY < room,
        axis=scale(ends, 100),
        places=max(places(ends), 3 if all(abs(e) < 10 for e in ends if known(e)) else 0),
    )


def _verdict(result: Result) -> tuple[str, str, str]:
    """The tone, the headline, and the reason for it."""
    blocking = sum(rank(each) <= SEVERITIES.index(result.fail_on) for each in result.findings)
    questions = sum(bool(each.question) for each in result.findings)
    if result.blockers:
        stops = counted(len(result.blockers), "point")
        return "fail", "Not ready to sign", f"{stops} must be settled first."
    if result.verdict == "incomplete":
        stopped = sum(map(wording.unfinished, result.skipped))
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


def _item(one: Shown, *, detail: bool = False) -> Item:
    finding, names = one.group.first, one.group.features
    text, more = finding.message, [finding.cost, finding.advice] * detail
    if one.table:
        text, more = one.table.title + f" They name {listed(names, 5)}." * bool(names), []
    elif one.asks and finding.question not in text:
        more = [finding.question]
    severity = finding.severity or "warning"
    label = "Question" if one.asks else severity.capitalize()
    link = f"Finding{'s' * bool(one.table)} {one.numbers}"
    details = " ".join(sentence(text) for text in more if text)
    return Item(text, label, severity, one.number, link, details, names, len(one.group.rows))


def _together(findings: list[Shown]) -> Item:
    counts = Counter(row.finding.rule for one in findings for row in one.group.rows)
    text = ", ".join(f"`{rule}`" + f" ({n:,})" * (n > 1) for rule, n in counts.items())
    first, last = _item(findings[0]), findings[-1].group.rows[-1].number
    return Item(
        f"{text}.", first.label, first.tone, first.number, f"Findings {first.number} to {last}"
    )


def _lines(lists: list[list[Item]]) -> float:
    return sum(item.cut(3, detail=False).lines for items in lists for item in items)


def _unseen(result: Result) -> list[Item]:
    """What the config gave nothing to look at. A stand-in model is in the headline."""
    items = [
        Item(f"The {what} {UNSEEN[key]}.", f"No `{key}`", "not-run")
        for what, key in wording.unexamined(result)
        if key in UNSEEN
    ]
    if result.data and not result.declared:
        items.append(
            Item("The split was not judged; featlint drew its own.", "No config", "not-run")
        )
    unjudged = result.replay.unjudged if result.replay else {}
    if names := [row.name for row in result.features if row.used and row.name in unjudged]:
        items.append(
            Item(clipped(f"It could not judge {listed(names, 3)}.", LINE), "Replay", "warning")
        )
    return items


def _skipped(result: Result) -> list[Item]:
    """The rules that applied and did not finish: one item for each reason, gravest first."""
    groups: dict[tuple[str, str], list[str]] = {}
    for status in SKIPS:
        for skip in (skip for skip in result.skipped if skip.status == status):
            groups.setdefault((status, skip.reason), []).append(skip.rule)
    return [
        Item(f"{listed(rules, 8)}: {reason.rstrip('.')}.", SKIPS[status], status, names=rules)
        for (status, reason), rules in groups.items()
    ]
