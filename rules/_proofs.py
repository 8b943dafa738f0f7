"""What replay proved, as findings."""

from collections.abc import Callable, Iterator

from featlint.core.charts import Bar, Bars
from featlint.core.errors import NotApplicable, TooLittleData
from featlint.core.findings import Finding
from featlint.core.proofs import Proof
from featlint.core.text import listed, percent
from featlint.rules import Audit
from featlint.rules._shared import ablation, scores, without

FITTED = "preprocessing-before-split"
MEND = "Let the build take fewer rows and other values, and declare only the sources that it reads."
QUESTION = "Is what the other probes showed enough?"


def read_from(proof: Proof) -> str:
    """Such as "`amount` of `orders`"."""
    source = f"`{proof.source}`" if proof.source else "its sources"
    return f"{listed(proof.columns)} of {source}" if proof.columns else f"rows of {source}"


def replayed(
    audit: Audit, rule: str, words: Callable[[Proof], tuple[str, str]]
) -> Iterator[Finding]:
    """A finding for each proof, with this message and advice. The rule then ends as passed only if
    the replay could look at everything."""
    if audit.settings.build is None:
        if not audit.settings.code:
            raise NotApplicable("there is no `build` to replay, and no `code` to read")
        audit.finished.add(rule)  # the code is all that there is to look at
        return
    replay, facts = audit.replay, audit.facts
    for proof in (each for each in replay.proofs if each.rule == rule):
        if facts.uses([proof.feature]):
            yield _finding(audit, proof, *words(proof))
    stale = [name for name in facts.used if replay.unjudged.get(name, "").startswith("The build")]
    if replay.problem or stale:
        problem = (
            f"the unchanged build does not give {listed(stale)} as `data` holds it. Build it again"
        )
        raise TooLittleData(replay.problem or problem)
    if rule in replay.partial and rule == FITTED and "look-ahead" in replay.partial:
        raise NotApplicable("see the question of `look-ahead`, whose probes it shares")
    if rule in replay.partial:
        yield Finding(
            subject="partial",
            severity="warning",
            message=f"The replay was incomplete. {replay.partial[rule]}",
            question=QUESTION,
            advice=f"{MEND} {QUESTION} If so, say why in a waiver.",
            location=audit.config.where("build"),
        )
    elif rule in replay.inapplicable:
        raise NotApplicable(replay.inapplicable[rule])


def _finding(audit: Audit, proof: Proof, message: str, advice: str) -> Finding:
    name, leaks = proof.feature, proof.rule != FITTED
    bars = [Bar(label.capitalize(), share, marked=share > 0) for label, share in proof.profile]
    chart = Bars(
        "Share of rows that changed",
        bars or [Bar(name, proof.share, marked=True), Bar("A sound feature", 0)],
        percent=True,
        title="Rows before a cut-off, once what follows is hidden" if bars else "What replay did",
        note="A sound feature changes in none.",
    )
    finding = Finding(
        features=[name],
        remove=[name] * leaks,
        message=f"{message} In replay, {percent(proof.share)} of the rows checked changed.",
        advice=advice,
        evidence={
            key: getattr(proof, key) for key in ("source", "columns", "whose", "reach", "share")
        },
        location=proof.location,
        charts=[chart],
    )
    if leaks and (evidence := audit.live):
        # Leaks cover for each other, so the cost of one shows only when all are gone.
        gain = evidence.gain(set(audit.facts.clean) - {name}, evidence.used)
        gone = "it" if gain.after.features - gain.before.features == 1 else "the leaks"
        finding.cost = without(gone, gain, evidence.label)
        finding.evidence |= scores(gain)
        if gone == "it":
            title = f"{evidence.label} with and without it"
            finding.charts.append(
                ablation(gain, evidence.label, "Without it", "As configured", title)
            )
    return finding
