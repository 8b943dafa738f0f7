"""Features in use say the same thing.

Why it matters: Twins add upkeep and no information. They split importance between them, and make
a linear model's coefficients swing.

How it is measured: Pearson's and Spearman's correlation of either sign, and association where a
category takes part. A pair does not count if it rests on a few shared rows, a shared outlier or a
shared code for "missing". The member that predicts best is kept; a finer column goes before its
bands, and one hub before its spokes. A refit of the reference model confirms the choice.

When it is wrong: The small difference between two twins can be the signal, as with latitude and
longitude. The refit shows this, and the finding is then only information.

What to do: Keep the member named, and drop the others.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta
from msgspec.structs import replace

from featlint.core.charts import Bar, Bars
from featlint.core.facts import MEASURES, RECORDED_FROM, TWINS, Family, Measure, families_among
from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import ablation, it, scores, without

if TYPE_CHECKING:
    from featlint.detectors.twins import Trial
    from featlint.measurements.study import Study

WORDS = {"pearson": "Pearson's r", "spearman": "Spearman's ρ", "categorical": "association"}
SPARSE = 0.8  # below this share of the rows, the finding says how many it rests on
PAIRS = 200  # listed in the evidence


class Options(Thresholds):
    threshold: Annotated[float, Meta(ge=0.5, lt=1, description="Twins are above this.")] = TWINS
    measures: Annotated[
        tuple[Measure, ...], Meta(min_length=1, description="The measures that count.")
    ] = MEASURES


@rule("redundant-pair", "warning", needs="model", steps=(3,), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    families, evidence = audit.facts.families(options.threshold, options.measures), audit.live
    families = [replace(family, pinned=audit.kept(family.members)) for family in families]
    trials: Sequence[Trial | None] = [None] * len(families)
    if evidence or options.threshold < RECORDED_FROM:
        study, clean = audit.evidence.study, audit.facts.clean
        from featlint.detectors import twins

        families = twins.twin_families(study, clean, options.threshold, options.measures)
        importance = audit.evidence.screened if families else {}
        trials = twins.trials(study, study.reference, clean, families, importance)
    for family, trial in zip(families, trials, strict=True):
        keep = trial.keep if trial else family.keep
        drop = [name for name in family.members if name not in keep]
        if not drop:  # the config keeps them all
            continue
        bars = [Bar(" and ".join(pair.features), pair.value) for pair in family.pairs[:6]]
        finding = Finding(
            features=family.members,
            remove=drop,
            message=_claim(family),
            advice=f"Keep {listed(keep)}, and drop {listed(drop)}.",
            evidence={"keep": keep[0], "drop": drop, "pairs": family.pairs[:PAIRS]},
            charts=[Bars("Association", bars, title="The closest pairs")],
        )
        if evidence and trial:
            _add_shape(finding, family, evidence.study)
            _add_refit(finding, trial, evidence.label)
            if finding.remove and evidence.uninformative.issuperset(keep):
                finding.advice = f"Drop {listed(drop)}. {listed(keep)} may go too; see `no-signal`."
        else:
            finding.advice += " `featlint check` confirms that by a refit."
        yield finding
    yield from _in_question(audit, options)


def _in_question(audit: Audit, options: Options) -> Iterator[Finding]:
    """Twins that may come late. None of them is put forward as the one to keep."""
    facts = audit.facts
    if not facts.doubted:
        return
    pairs = [
        p for p in facts.pairs if abs(p.value) > options.threshold and p.measure in options.measures
    ]
    pairs = [pair for pair in pairs if facts.doubted.intersection(pair.features)]
    for family in families_among(facts.unaccused, pairs, facts.strength):
        yield Finding(
            features=family.members,
            severity="info",
            subject="in question",
            message=_claim(family),
            advice="Answer the question on their timing first. featlint then says which to keep.",
            evidence={"pairs": family.pairs[:PAIRS]},
        )


def _claim(family: Family) -> str:
    closest, loosest = family.pairs[0], family.pairs[-1]
    if len(family.pairs) == 1:
        return (
            f"{listed(family.members)} are twins: {WORDS[closest.measure]} is {closest.value:.3f}."
        )
    return (
        f"{listed(family.members)} are a family of twins: {len(family.pairs):,} pairs are "
        f"associated, the loosest at {abs(loosest.value):.3f}."
    )


def _add_shape(finding: Finding, family: Family, study: Study) -> None:
    import numpy as np

    from featlint.detectors.twins import signs_flip
    from featlint.rules._charts import one_along_another

    present = [~np.isnan(study.columns[j].values) for j in study.indices(family.pairs[0].features)]
    finding.evidence["rows"] = shared = int(np.all(present, axis=0).sum())
    if shared < SPARSE * len(study.rows):
        finding.message += f" That rests on the {shared:,} training rows that have both."
    finding.evidence["sign_flips"] = signs_flip(study, family)
    if finding.evidence["sign_flips"]:
        finding.message += " In a linear model, their signs flip between folds."
    if picture := one_along_another(
        [study.columns[j] for j in study.indices(family.pairs[0].features)]
    ):
        finding.charts = [picture, *finding.charts[: len(finding.features) > 2]]


def _add_refit(finding: Finding, trial: Trial, label: str) -> None:
    gain, drop = trial.gain, finding.remove
    finding.evidence["needed"] = trial.needed
    if gain is None or trial.needed:
        finding.remove = finding.evidence["drop"] = []
        finding.severity = "info"
    if gain is None:
        finding.advice = (
            "Dropping this family's spare members along with the others' lowered the score. "
            "`featlint select` finds which can go."
        )
        return
    finding.evidence |= scores(gain)
    # One refit may vouch for several families at once.
    dropped = gain.after.features - gain.before.features
    gone = "all spare twins" if dropped > len(drop) else listed(drop, 3)
    if dropped <= len(drop):
        labels = f"Without {gone.replace('`', '')}", "With every twin", "The refit"
        finding.charts.append(ablation(gain, label, *labels))
    finding.cost = without(gone, gain, label)
    if trial.needed:
        finding.advice = (
            f"Without {listed(drop)} the score falls: what sets {it(drop)} apart carries signal. "
            "A combination, such as a difference, ratio or distance, may do better."
        )
