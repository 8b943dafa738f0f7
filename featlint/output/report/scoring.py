"""The scores on page one, and what must be said beside them."""

from msgspec import Struct

from featlint.core.result import STAND_IN, Result, Score
from featlint.core.text import listed
from featlint.output.formats import scores as shown
from featlint.output.report.phrases import sentence


class Scored(Struct):
    key: str
    label: str
    score: Score
    caution: str


def stand_in(result: Result) -> str:
    if not (result.scores and shown.stand_in(result)):
        return ""
    own = result.scores.test and result.scores.test.model != STAND_IN
    return f"The {'fold scores' if own else 'scores'} are a stand-in’s, not the real model’s."


def scores(result: Result) -> list[Scored]:
    found, cautions = (
        shown.distinct(result.scores) if result.scores else {},
        shown.cautions(result),
    )
    return [
        Scored(key, shown.SCORES[key].capitalize(), score, cautions.get(key, ""))
        for key, score in found.items()
    ]


def bias(result: Result) -> str:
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


def advice(result: Result) -> str:
    """What sets the recommended list apart from the configured one."""
    if result.recommended is None:
        return ""
    advised = set(result.recommended)
    edits = {
        "remove": [row.name for row in result.features if row.used and row.name not in advised],
        "add": [row.name for row in result.features if not row.used and row.name in advised],
    }
    clauses = [f"{verb} {listed(names, 5)}" for verb, names in edits.items() if names]
    return sentence("; ".join(clauses)) if clauses else ""
