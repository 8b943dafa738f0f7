"""Made-up results that exercise every part of the report."""

import random

from msgspec.structs import replace

from featlint.core.charts import Bar, Bars, Curve, Dots, Grid, Series, Span, Swarm, Timeline
from featlint.core.findings import Estimate, Finding, Location
from featlint.core.result import (
    Carrier,
    Change,
    DataSummary,
    FeatureRow,
    Provenance,
    Result,
    RuleOutcome,
    Score,
    Scores,
    Skipped,
    Step,
    Waived,
)

NAMES = ["tenure", "cancel_fee", "usage_change", "support_calls", "monthly_bill", "annual_bill"]
AWKWARD = [
    "customer_" + "rolling_mean_of_monthly_spend_" * 4 + "x",
    "契約してからの経過月数と直近の請求金額の移動平均",
    "مدة الاشتراك بالأشهر",
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>{{ 7 * 7 }}',
    "W" * 130,
    "line\nbreak\x00\u202e",
]
STEPS = [
    "Split first",
    "Remove constants, identifiers and what is unknown at prediction time",
    "Use correlation only to cluster twins",
    "Screen generously by mutual information",
    "Fit a flexible model",
    "Measure importance on held-out rows",
    "Repeat over folds and keep what is stable",
    "Confirm by ablation",
]


def around(mean, spread):
    return Estimate(mean, mean - spread, mean + spread)


def curve(name):
    x = [-2 + step / 3 for step in range(13)]
    y = [0.1 + 0.11 * value**2 for value in x]
    seen = Series("observed", x, y, [v - 0.03 for v in y], [v + 0.03 for v in y])
    line = Series("what r sees", [-2, 2], [0.26, 0.28], dashed=True)
    return Curve(
        title=f"Churn against `{name}`",
        x_axis=name,
        y_axis="share churned",
        series=[seen, line],
        percent=True,
    )


def grid(first, second, bins=("below −0.7", "−0.7 to 0", "0 to 0.7", "above 0.7")):
    bins = list(bins)
    values = [[0.3 + (r - 1.5) * (c - 1.5) / 9 for c in range(4)] for r in range(4)]
    values[0][3] = None
    return Grid(
        title=f"`{first}` and `{second}` matter only together",
        x_axis=first,
        y_axis=second,
        columns=bins,
        rows=bins,
        values=values,
        legend="share churned",
        centre=0.3,
    )


def findings(names):
    place = Location("featlint.yaml", 7)
    regions = [
        Bar("filled in", 0.98, 0.96, 0.99, marked=True, rows=486),
        Bar("what the other features expect there", 0.64),
        Bar("missing", 0.03, 0.02, 0.04, rows=7514),
    ]
    twins = [Bar(names[-2], 0.004, 0.001, 0.008), Bar(names[-1], 0.006, 0.002, 0.01)]
    spans = [Span("training rows", 18300, 19700, 8000), Span("test rows", 19100, 19750, 2000)]
    return [
        Finding(
            rule="redundant-pair",
            severity="warning",
            features=names[-2:],
            message=f"`{names[-2]}` and `{names[-1]}` are near copies: Pearson r is 0.99.",
            advice=f"Keep `{names[-2]}`, the better predictor.",
            charts=[Bars(title="Alone and together", axis="AUC lost", bars=twins)],
        ),
        Finding(
            rule="likely-leak",
            severity="error",
            features=[names[1]],
            remove=[names[1]],
            message=f"`{names[1]}` is filled in 486 rows, and 98% of them churned; "
            "the other features expect 64%.",
            cost="Without it, AUC falls from 0.991 to 0.862.",
            advice="Remove it if it is recorded after the outcome. Otherwise waive it.",
            location=place,
            charts=[
                Bars(title="Churn by region", axis="share churned", bars=regions, percent=True)
            ],
        ),
        Finding(
            rule="correlation-cut",
            severity="error",
            features=[names[2], names[0]],
            message=f"The cut at |r| > 0.1 dropped `{names[2]}`, whose effect is a curve.",
            cost="The cut costs 0.031 AUC.",
            advice="Restore it, and screen by mutual information instead.",
            location=place,
            charts=[curve(names[2]), grid(names[2], names[0])],
        ),
        Finding(
            rule="dominant-feature",
            severity="warning",
            features=[names[0]],
            message=f"`{names[0]}` carries 71% of the model.",
            question="Is it known at prediction time?",
            advice="If it is, record that in a waiver.",
        ),
        Finding(
            rule="future-in-training",
            severity="error",
            message="3,120 training rows come after the first test row.",
            advice="Split by time.",
            charts=[Timeline(title="When the rows were recorded", spans=spans, dates=True)],
        ),
    ]


def overview(rows, chance):
    top = [row for row in rows if row.permutation][:15]
    names = [row.name for row in top]
    bars = [Bar(r.name, r.permutation.mean, r.permutation.low, r.permutation.high) for r in top]
    swarm = [
        Dots(
            row.name,
            sorted(chance.gauss(0, row.shap) for _ in range(200)),
            [-1 if row.kind == "category" else index // 40 for index in range(200)],
        )
        for row in top
    ]
    size = range(len(top))
    values = [[(-0.9) ** abs(r - c) / (1 + (r + c) % 3 * (r != c)) for c in size] for r in size]
    association = Grid(
        title="Association between features",
        x_axis="",
        y_axis="",
        columns=names,
        rows=names,
        values=values,
        legend="Spearman",
        centre=0,
    )
    return {
        "permutation": [Bars(title="Permutation importance", axis="AUC lost", bars=bars)],
        "shap": [Swarm(title="SHAP values", axis="effect on log-odds", rows=swarm)],
        "association": [association],
        "dependence": [curve(name) for name in names[:4]],
        "interactions": [grid(*names[:2]), grid(*names[1:3], bins=names[:4])],
    }


def review(names=NAMES):
    chance = random.Random(0)
    rows = [
        FeatureRow(
            name=name,
            used=index % 3 != 2,
            kind="category" if index % 4 == 3 else "number",
            status="cut: adds nothing" if index % 3 == 2 else "keep",
            timing=("confirmed", "suspected leak", "not confirmed")[min(index, 2)],
            confirmed_by="billing team" if index == 0 else None,
            confirmed_how="known at sign-up" * (index == 0),
            description="Months since sign-up" * (index == 0),
            missing=0.25 * (index == 0),
            psi=0.4 / (index + 1),
            drifted=index == 0,
            pearson=0.01 if index == 2 else chance.uniform(-0.4, 0.4),
            spearman=chance.uniform(-0.4, 0.4),
            mutual_information=0.2 / (index + 1),
            permutation=None if index == 1 else around(0.2 / (index + 1) ** 1.5, 0.004),
            shap=1 / (index + 1),
            selection_frequency=1.0 if index < 4 else 0.4,
            if_added=around(0.09 / (index + 1), 0.005) if index % 3 == 2 else None,
        )
        for index, name in enumerate(names)
    ]
    found = findings(names)
    skipped = [
        Skipped("importance-on-train", "no `code` is listed", "not-applicable"),
        Skipped("selection-before-split", "no `code` is listed", "not-applicable"),
        Skipped("holdout-shift", "switched off in the config", "not-run"),
    ]
    statuses = {f.rule: "found" for f in found} | {s.rule: s.status for s in skipped}
    statuses |= {f"team-rule-{index}": "passed" for index in range(13)}

    def score(mean, features):
        return Score(mean, mean - 0.008, mean + 0.008, features, "reference model")

    return Result(
        verdict="fail",
        findings=found,
        waived=[Waived(found[3], "Known at sign-up", "review board", "2031-12-31")],
        known=[found[0]],
        skipped=skipped,
        rules=[
            RuleOutcome(rule, status, "error", "A feature gives the target away.", "It inflates.")
            for rule, status in statuses.items()
        ],
        features=rows,
        carriers=[Carrier([r.name], r.permutation) for r in rows if r.used and r.permutation],
        recommended=[name for name in names if name != names[1]],
        scores=Scores(
            metric="roc_auc",
            label="AUC",
            folds="5 random folds",
            configured=score(0.991, 4),
            without_leaks=score(0.862, 3),
            recommended=score(0.893, 4),
            all_candidates=score(0.894, 5),
        ),
        data=DataSummary(
            source="data/churn.parquet",
            target="churned",
            task="binary",
            positive="yes",
            rows=10000,
            train_rows=8000,
            test_rows=2000,
            candidates=len(names),
            classes={"no": 7000, "yes": 1000},
            split="a random 20% held out",
            guesses=["The task is binary; set `task` to override."],
            unusable={"notes": "free text"},
        ),
        notes=["Importance was measured with suspected leaks set aside."],
        workflow=[
            Step(title, ("ok", "problem", "unchecked")[index % 3], ["likely-leak"])
            for index, title in enumerate(STEPS)
        ],
        charts=overview(rows, chance),
        provenance=Provenance(
            config="featlint.yaml",
            config_sha256="5e" * 32,
            data_sha256="a7" * 32,
            model="reference model",
            commit="c0" * 20,
            versions={"featlint": "0.1.0", "lightgbm": "4.7.0"},
            date="2030-03-04",
            command="featlint check featlint.yaml",
        ),
    )


def wide(count):
    return review(NAMES + [f"sensor_{index:04}" for index in range(count - len(NAMES))])


def crowded(names=AWKWARD):
    """A sign-off with too much of everything."""
    result = review(names)
    many = [f"gene_{index}" for index in range(300)]
    extra = [
        replace(
            found,
            rule=f"rule-{at % 9}",
            features=many[: 7 if at else None],
            message=f"{found.message} " * 6,
            charts=[],
        )
        for at, found in enumerate(result.findings * 3)
    ]
    best = result.scores.recommended
    return replace(
        result,
        findings=result.findings * 4 + extra,
        blockers=[f"`{name}` is an open error. " * 5 for name in names * 2],
        skipped=[Skipped(f"rule-{n}", f"reason {n} " * 40, "crashed") for n in range(9)],
        scores=replace(result.scores, test=replace(best, model="refit of " + "Long" * 20)),
        data=replace(result.data, target=names[0], source=names[1] * 3, positive=names[5]),
        change=Change(
            revision="main",
            added=names,
            removed=[],
            new=result.findings[:1],
            resolved=[],
            score=around(0.012, 0.004),
        ),
    )


def static():
    skipped = [
        Skipped(rule, "`--static` reads no data", "not-run") for rule in ("a-rule", "b-rule")
    ]
    return Result(verdict="pass", skipped=skipped)
