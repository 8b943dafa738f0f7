"""Page one: the verdict, the scores, and as much of each list as one page holds."""

import math

from msgspec import Struct

from featlint.core.result import Result, Score, Scores
from featlint.core.text import counted, listed
from featlint.output.formats.wording import leaking
from featlint.output.report.findings import Numbered
from featlint.output.report.listings import LINE, Item, Listing, fitted
from featlint.output.report.phrases import clipped, known, places, sentence, width
from featlint.output.report.scales import Scale, scale

ROOMY = 7  # the lines that wider spacing takes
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


class Scored(Struct):
    key: str
    label: str
    score: Score
    same_as: str  # the label of an earlier row with the very same score
    caution: str


class Summary(Struct, kw_only=True):
    tone: str
    headline: str
    reason: str
    blocks: Listing
    questions: Listing
    skipped: Listing
    others: Listing
    scores: list[Scored]
    bias: str  # what the selection does to the scores
    advice: str
    roomy: bool  # the page has space to spare
    axis: Scale
    places: int


def summarise(result: Result, findings: list[Numbered], lines: int) -> Summary:
    blocks = [_item(one, one.finding.cost, one.finding.advice) for one in findings if one.blocks]
    others = [_item(one) for one in findings if not one.blocks and not one.asks]
    questions = [_item(one) for one in findings if one.asks]
    tone, headline, reason = _verdict(result, len(blocks), len(questions))
    if result.blockers:  # a blocker names a finding, and does not say what was found
        others = [_item(one) for one in findings if not one.asks]
        blocks = [Item(blocker, "Blocker", "error") for blocker in result.blockers]
    scores = _scores(result.scores)
    ends = [end for row in scores for end in (row.score.low, row.score.mean, row.score.high)]
    # Each part of the page that is absent leaves room for more lines.
    absent = len(SCORES) - len(scores) + (not others) + (not (result.waived or result.known))
    advice, bias = _advice(result), _bias(result)
    spare = 2 * (absent - bool(advice) - bool(bias)) + sum(bool(row.same_as) for row in scores) // 2
    spare -= math.ceil(width(" ".join(result.loosened)) / LINE)
    lists = fitted([blocks, questions, _skipped(result), others], lines and max(lines + spare, 1))
    return Summary(
        tone=tone,
        headline=headline,
        reason=reason,
        blocks=lists[0],
        questions=lists[1],
        skipped=lists[2],
        others=lists[3],
        scores=scores,
        bias=bias,
        advice=advice,
        roomy=sum(listing.lines for listing in lists) + ROOMY < lines + spare,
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


def _item(one: Numbered, *more: str) -> Item:
    finding, severity = one.finding, one.finding.severity or "warning"
    label, text = severity.capitalize(), finding.message
    if one.asks:
        label, text = "Question", f"{text} {finding.question}"
    detail = " ".join(sentence(text) for text in more if text)
    return Item(text, label, severity, one.number, detail, finding.features)


def _skipped(result: Result) -> list[Item]:
    """One item for each reason, gravest first. Lone rules with nothing to judge share the last."""
    groups: dict[tuple[str, str], list[str]] = {}
    for skip in sorted(result.skipped, key=lambda skip: list(SKIPS).index(skip.status)):
        groups.setdefault((skip.status, skip.reason), []).append(skip.rule)
    lone = [key for key, rules in groups.items() if key[0] == "not-applicable" and len(rules) == 1]
    if len(lone) > 3:
        idle = [groups.pop(key)[0] for key in lone]
        groups["not-applicable", "nothing to judge; see “Rules”"] = idle
    return [
        Item(f"{listed(rules, 8)}: {reason.rstrip('.')}.", SKIPS[status], status, names=rules)
        for (status, reason), rules in groups.items()
    ]


def _scores(scores: Scores | None) -> list[Scored]:
    rows: list[Scored] = []
    marked = leaking(scores) if scores else set()
    for key, label in SCORES.items():
        if score := getattr(scores, key, None):
            same = next((row.label for row in rows if row.score == score and key != "test"), "")
            rows.append(Scored(key, label, score, same, "with a suspected leak" * (key in marked)))
    return rows


def _bias(result: Result) -> str:
    """A list that was chosen by the target has seen the rows that score it."""
    steps = result.declared.selection if result.declared else []
    seen = {s["fitted_on"] for s in steps if s["method"] not in ("manual", "pairwise_correlation")}
    if not (seen and result.scores and result.data):
        return ""
    found = [*result.findings, *result.known, *(each.finding for each in result.waived)]
    if seen != {"train"} or any(each.rule == "selection-before-split" for each in found):
        return "The selection saw the held-out rows, so every score here flatters the list."
    text = "The selection saw these folds, so their scores flatter the list"
    if result.data.test_rows:
        return f"{text}; the test score is the unbiased one."
    return f"{text}, and there is no unbiased test score."


def _advice(result: Result) -> str:
    """What sets the recommended list apart from the configured one."""
    if result.recommended is None:
        return ""
    advised = set(result.recommended)
    edits = {
        "remove": [row.name for row in result.features if row.used and row.name not in advised],
        "add": [row.name for row in result.features if not row.used and row.name in advised],
    }
    clauses = [f"{verb} {listed(names, 5)}" for verb, names in edits.items() if names]
    return clipped(sentence("; ".join(clauses)), 2 * LINE - 6) if clauses else ""
