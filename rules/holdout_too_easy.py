"""The test rows score far better than the training folds do.

Why it matters: New rows are seldom easier than old ones. A column that leaks only in the latest
rows, or only in the test file, shows in no training fold and inflates the signed score.

How it is measured: At sign-off alone, since it reads the test rows' targets. A refit's 95% interval
on the test rows lies wholly above its interval on the folds, by 30% of what the folds leave to
gain. A tenth is enough if a feature explains far more on the test rows; it is then named. Or a
fitted model beats a refit on the test rows, by more than its training rows beat its test rows.

When it is wrong: The test rows may be easier for a known reason, or the model may still gain much
from more training rows.

What to do: Check when the features named are written in the test rows. If they are sound, say why
in a waiver.
"""

from collections.abc import Iterator

from featlint.core.charts import Bar, Bars
from featlint.core.errors import NotApplicable, TooLittleData
from featlint.core.findings import Estimate, Finding
from featlint.core.text import listed, score
from featlint.rules import Audit, Thresholds, rule

# Of the distance from the folds' score to a perfect one. More training rows gain a little too.
FAR, WITH_A_CAUSE = 0.3, 0.1
SEEN = "Was the model fitted on test rows?"
QUESTION = "Why are the test rows easier?"


@rule("holdout-too-easy", "warning", needs="model", steps=(1,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    audit.require_test_rows()
    if not audit.signing:
        raise NotApplicable("only `signoff` scores the test rows")
    evidence = audit.evidence
    from featlint.detectors.holdout import stronger_on_test_rows

    try:
        folds, test = evidence.score(evidence.used), evidence.tested.scores[-1]
    except TooLittleData as error:  # which blocks sign-off by itself
        raise NotApplicable(str(error)) from None
    if (ahead := evidence.tested.advantage) and not evidence.tested.far_ahead:
        yield _memorised(audit, ahead)
    rise = (test.mean - folds.mean) / max(evidence.study.metric.best - folds.mean, 1e-300)
    if not (test.low > folds.high and rise > WITH_A_CAUSE):
        return
    names = stronger_on_test_rows(evidence.study, evidence.study.varied(evidence.used))
    if names or rise > FAR:
        sides = (("Training folds", folds), ("Test rows", test))
        bars = [Bar(label, s.mean, s.low, s.high, s is test) for label, s in sides]
        yield Finding(
            features=names,
            message=(
                f"{evidence.label} is {score(test.mean)} on the test rows, and only "
                f"{score(folds.mean)} ({score(folds.low)} to {score(folds.high)}) on the folds."
                + f" The target follows {listed(names)} far more closely there."
                * bool(names)
            ),
            question=QUESTION,
            advice=f"{QUESTION} Look for a column that leaks in them alone, or answer in a waiver.",
            evidence={"folds": folds, "test": test},
            location=audit.config.where("split"),
            charts=[Bars(evidence.label, bars, title="The folds and the test rows")],
        )


def _memorised(audit: Audit, ahead: Estimate) -> Finding:
    (fitted, refit), label = audit.evidence.tested.scores, audit.evidence.label
    bars = [Bar(s.model.capitalize(), s.mean, s.low, s.high, s is fitted) for s in (refit, fitted)]
    return Finding(
        subject="fitted model",
        message=(
            f"On the test rows the fitted model scores {score(fitted.mean)} in {label}, and the "
            f"{refit.model}, which has not seen them, {score(refit.mean)}: a lead of "
            f"{score(ahead.mean)} ({score(ahead.low)} to {score(ahead.high)})."
        ),
        question=SEEN,
        advice=(
            f"{SEEN} Save the model before any fit on all rows, and give `split` the method and "
            "seed of your code. If it is better for another reason, say so in a waiver."
        ),
        evidence={"fitted": fitted, "refit": refit, "change": ahead},
        location=audit.config.where("model"),
        charts=[Bars(label, bars, title="Two models on the test rows")],
    )
