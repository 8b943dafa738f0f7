"""Features in use stand in for a protected column.

Why it matters: Leaving a protected column out does not keep it from the model. Other features can
carry it, as a postcode may carry ethnicity.

How it is measured: The reference model predicts each `protected` column from the features in use,
on held-out folds that keep groups together. It tries each of the twelve commonest values, or a
number's upper half and its highest and lowest fifths. The features that it relies on are named and
taken out, and it tries again. This is no test of fairness: it looks at no prediction or decision,
and a model can treat groups unequally without any stand-in.

When it is wrong: A feature can go with a protected column and still be a legitimate reason for a
decision. That is why this is a question.

What to do: Answer with `featlint review`. Or stop using the features and list them under `exclude`,
or say in a waiver why their use is justified. `signoff` requires an answer.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from featlint.config.roles import matches
from featlint.core.charts import Bar, Bars
from featlint.core.errors import NotApplicable, TooLittleData
from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import it, scores, without

if TYPE_CHECKING:
    from featlint.detectors.proxies import Proxy
    from featlint.measurements.bins import Binned


class Options(Thresholds):
    # A flag that agrees with a two-valued column in three rows of four reaches the default.
    auc: Annotated[
        float, Meta(ge=0.55, lt=1, description="The AUC from which a column is predicted well.")
    ] = 0.75


@rule("proxy-feature", "warning", needs="model", options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    if not (patterns := audit.settings.protected):
        raise NotApplicable("nothing is declared `protected`")
    evidence = audit.evidence
    from featlint.detectors.proxies import find_proxy

    study = evidence.study
    protected = [name for name in evidence.dataset.header if matches(name, patterns)]
    if not protected:
        raise NotApplicable("no column matches `protected`")
    columns = study.varied(set(evidence.used).difference(protected))
    for column in map(study.other, protected):
        try:
            proxy = find_proxy(study, column, columns, options.auc)
        except TooLittleData as error:
            yield Finding(
                subject=column.name,
                message=f"`{column.name}` could not be examined for stand-ins: {error}.",
                advice="Check that the column is filled in, and that the table has every group.",
                location=audit.config.where("protected"),
            )
        else:
            yield from [_finding(audit, column, proxy)] if proxy else ()


def _finding(audit: Audit, column: Binned, proxy: Proxy) -> Finding:
    from featlint.rules._charts import value

    study, names, subgroup = audit.evidence.study, proxy.features, proxy.subgroup
    them, one = it(names), len(names) == 1
    if column.ordered:
        exact = subgroup.relation == "at"  # a cut may be one person's value, so it is rounded
        shown = value(subgroup.value, column.column.kind == "date", 15 if exact else 3)
        shown = shown if exact else f"{subgroup.relation} about {shown}"
    else:
        shown = f"`{column.column.levels[int(subgroup.value)]}`"
    used = audit.facts.unaccused
    gain = study.reference.gain(study.varied(set(used) - set(names)), study.varied(used))
    question = f"Is {'its' if one else 'their'} use justified?"
    sides = (("Features in use", proxy.auc, True), (f"Without {them}", proxy.without, False))
    bars = [Bar(label, auc.mean, auc.low, auc.high, marked) for label, auc, marked in sides]
    note = "Held-out folds; reference model. Guessing gives 0.5."
    return Finding(
        features=names,
        subject=column.name,
        message=(
            f"{listed(names, len(names))} stand{'s' * one} in for the protected `{column.name}`. "
            f"The features in use predict whether it is {shown} with AUC {proxy.auc.mean:.2f}. "
            f"Without {them}, that falls to {proxy.without.mean:.2f}. This is no test of fairness."
        ),
        cost=f"For `{study.task.target}`: w{without(them, gain, audit.evidence.label)[1:]}",
        question=question,
        advice=(
            f"{question} If so, say why in a waiver. If not, stop using {them} and list {them} "
            "under `exclude`."
        ),
        evidence={"protected": column.name, "auc": proxy.auc, "auc_without": proxy.without}
        | scores(gain),
        charts=[Bars("AUC", bars, title=f"How well {column.name} is predicted", note=note)],
    )
