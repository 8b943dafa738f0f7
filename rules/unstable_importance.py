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
from itertools import compress
from statistics import mean, median

from featlint.core.charts import Bar, Bars
from featlint.core.findings import Finding
from featlint.core.text import counted, listed, percent
from featlint.rules import Audit, Thresholds, rule


@rule("unstable-importance", "warning", needs="model", steps=(7,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    evidence, dataset = audit.evidence, audit.evidence.dataset
    from featlint.rules._charts import span

    label_of = {
        "fold": lambda number: f"fold {number + 1}",
        "period": lambda ends: span(*ends, dataset.time_is_date),
        "group": lambda code: dataset.groups[code].as_py(),
    }
    for found in evidence.unstable:
        noun, names, values = found.segments.noun, listed(found.features), found.values.tolist()
        labels = list(map(label_of[noun], found.segments.keys))
        strong, weak = (list(compress(labels, flags)) for flags in (found.strong, found.weak))
        high, low = median(compress(values, found.strong)), mean(compress(values, found.weak))
        parts = zip(
            labels,
            values,
            found.errors.tolist(),
            found.weak.tolist(),
            found.segments.rows,
            strict=True,
        )
        bars = [
            Bar(n, v, v - 1.96 * e, v + 1.96 * e, marked, len(rows))
            for n, v, e, marked, rows in parts
        ]
        droppable = not audit.kept(found.features)
        where = counted(len(strong), noun)
        if found.reverses:
            claim = f"The effect of {names} reverses: its correlation with the target is "
            claim += f"{high:.2f} in {where}, and {low:.2f}"
            chart = Bars("Rank correlation with the target", bars, title=f"The effect by {noun}")
        else:
            claim = f"Shuffling {names} raises the loss by {percent(high)} in {where}, "
            claim += f"and by {low:z.0%}"
            chart = Bars(
                "Rise in held-out loss when shuffled", bars, True, title=f"Importance by {noun}"
            )
        yield Finding(
            features=found.features,
            message=f"{claim} in {len(weak)} more: {listed(weak, 3)}.",
            cost=f"Its overall importance does not hold for every {noun}.",
            advice=(
                f"Find what differs in those {noun}s, and add that as a feature."
                + " Or drop this one, if its effect is over." * droppable
            ),
            evidence={"by": noun, "strong": strong, "absent": weak},
            charts=[chart],
        )
