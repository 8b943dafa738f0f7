"""A feature matters in some folds, periods or groups, and not in others.

Why it matters: Its average importance promises what the next period or the next site may not get.

How it is measured: Permutation importance on held-out rows, for each fold, each period of `time`
and each large `group`. It must be clearly above zero in some, near zero in others, and differ by
more than sampling noise allows. Twins are shuffled together, so taking turns does not count.
An effect that reverses its direction counts too.

When it is wrong: The difference may be known and intended, such as a promotion that has ended and
will return.

What to do: Find what changed. Add the missing context as a feature, or drop a feature whose effect
has ended.
"""

from collections.abc import Iterator

from featlint.core.findings import Finding
from featlint.core.text import counted, listed, percent
from featlint.rules import Audit, Thresholds, rule


@rule("unstable-importance", "warning", needs="model", steps=(7,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    for swing in audit.evidence.swings:
        names, strong = listed(swing.features), counted(len(swing.strong), swing.noun)
        claim = (
            f"The effect of {names} reverses: its correlation with the target is {swing.high:.2f} "
            f"in {strong}, and {swing.low:.2f}"
            if swing.reverses
            else f"Shuffling {names} raises the loss by {percent(swing.high)} in {strong}, and by "
            f"{swing.low:z.0%}"
        )
        yield Finding(
            features=swing.features,
            message=f"{claim} in {len(swing.absent)} more: {listed(swing.absent, 3)}.",
            cost=f"Its overall importance does not hold for every {swing.noun}.",
            advice=(
                f"Find what differs in those {swing.noun}s. Add that as a feature, or drop this "
                "one if its effect is over."
            ),
            evidence={"by": swing.noun, "strong": swing.strong, "absent": swing.absent},
            charts=[swing.chart],
        )
