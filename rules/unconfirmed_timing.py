"""The score rests on features whose timing nobody has confirmed.

Why it matters: No statistic can tell when a column was written. One that is filled in after
the outcome lifts the score, and is not there in use.

How it is measured: A model of the confirmed features alone is compared with one of all in use, on
the same held-out rows. A feature is confirmed by `available`, by a waiver that names it, or by
keyed `serving` rows that agree. While the confirmed ones score worse, the rule names the next few
to ask about: those that look like leaks, those that stand beside a column that is known too late,
and the most important.

When it is wrong: It accuses nothing. Most features are known in time, and only need saying so.

What to do: Run `featlint review`, or list each feature under `available` or `unavailable`.
`signoff` requires it.
"""

from collections.abc import Iterator

from featlint.config.declared import HOW, WHO
from featlint.config.entries import quoted
from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.core.text import counted, listed, score
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import ablation, scores, timing_question


@rule("unconfirmed-timing", "info", needs="model", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    evidence, facts = audit.evidence, audit.facts
    from featlint.detectors.timing import differs, next_blocks, tolerance

    if not facts.unaccused:
        raise NotApplicable("every feature in use is a leak")
    known = [name for name in facts.unaccused if name in evidence.confirmed]
    gain, study = evidence.gain(known, facts.unaccused), evidence.study
    if not differs(gain, study.metric):
        return
    useful = [
        e for e in evidence.by_family if study.names[e.columns[0]] not in evidence.uninformative
    ]
    worth, least = (useful, evidence.screened), tolerance(gain, study.metric)
    blocks = next_blocks(study, facts, *worth, known, evidence.late, least)
    names, label = [name for block in blocks for name in block.features], evidence.label
    basis = "No feature is confirmed as known in time, so the whole score is in doubt"
    if known:
        basis = f"The {counted(len(known), 'confirmed feature')} alone give"
        basis += f"{'s' * (len(known) == 1)} {score(gain.before.mean)}"
    shown = (f"`{each.pattern}`" if each.pattern else listed(each.features, 99) for each in blocks)
    subject = "The features" + " that do not leak" * (facts.unaccused != facts.used)
    question = timing_question(audit, names)
    # A feature in question is left out, so that pasting the line cannot clear it by accident.
    plain = [name for name in names if name not in facts.doubted]
    entry = f"{{features: [{', '.join(map(quoted, plain))}], reason: {HOW}, by: {WHO}}}"
    yield Finding(
        features=names,
        message=(
            f"{subject} score {score(gain.after.mean)} in {label} ({gain.after.model}). {basis}. "
            f"Next to confirm: {'; '.join(shown)}."
        ),
        question=question,
        advice=(
            f"{question} Answer with `featlint review`. Or move any that come later to "
            f"`unavailable`, and add the rest to the config"
            + (f": `available: [{entry}]`" if plain else " under `available`.")
        ),
        evidence={"blocks": blocks, "confirmed": known, **scores(gain)},
        location=audit.config.where("available") if audit.settings.available else None,
        charts=[ablation(gain, label, "Confirmed features", "All in use", "What is confirmed")],
    )
