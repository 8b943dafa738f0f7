"""Do intervals cover, and do tests keep their level? python benchmarks/calibration.py [RUNS]

Each run draws 2,000 rows that are independent, in 50 groups of unequal size, or a series with long
memory. Features and errors are all dependent in that way. An interval covers if it holds what
the same models give on many new rows. A test is of a column that has nothing to do with the target.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import signal, stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer

from featlint.config.load import from_keys
from featlint.detectors.lost_signal import score_test
from featlint.engine.options import RunOptions
from featlint.engine.run import judge, measuring
from featlint.measurements.test_rows import TestRows
from featlint.stats.arrays import standardised

ROWS, GROUPS, MEMORY = 2000, 50, 0.95
COVERAGE, LEVEL, MOST_FALSE = (0.92, 0.98), 0.05, 0.075
SPLITS = {
    "independent": {"split": {"method": "random"}},
    "grouped": {"split": {"method": "group"}, "group": "key"},
    "in time": {"split": {"method": "time"}, "time": "key"},
}
METRICS = ("r2", "neg_mean_absolute_error", "roc_auc", "average_precision", "f1")
OPTIONS = RunOptions(cache=False, detail=False, jobs=1)


def table(kind, binary, rng, rows=ROWS):
    key = np.sort(rng.choice(GROUPS, rows, p=rng.dirichlet([4] * GROUPS)))

    def draw():
        own = rng.normal(size=rows)
        if kind == "in time":
            slow = signal.lfilter([(1 - MEMORY**2) ** 0.5], [1, -MEMORY], rng.normal(size=2 * rows))
            return (own + slow[rows:]) / 2**0.5
        return (own + rng.normal(size=GROUPS)[key]) / 2**0.5 if kind == "grouped" else own

    a, b = draw(), draw()
    y = a + 0.7 * b + draw()
    levels = (50 * stats.norm.cdf(draw())).astype(int).astype(str)
    frame = pd.DataFrame({"a": a, "b": b, "noise": draw(), "levels": levels})
    frame["y"] = (y > 1).astype(int) if binary else y
    return (
        frame
        if kind == "independent"
        else frame.assign(key=key if kind == "grouped" else range(rows))
    )


@cache
def new_rows(binary):
    frame = table("independent", binary, np.random.default_rng(10**6), 40_000)
    return frame, frame.assign(b=np.roll(frame.b, 1))


def true_score(models, metric, frame):
    scorer = get_scorer(metric)
    return np.mean([scorer(m.last, frame[m.inputs.names], frame.y) for m in models])


def run(kind, metric, seed):
    """Intervals and p-values, by name."""
    binary = metric in METRICS[2:]
    frame = table(kind, binary, np.random.default_rng(seed))
    keys = {"target": "y", "features": ["a", "b"], "metric": metric, **SPLITS[kind]}
    model = LogisticRegression() if binary else LinearRegression()
    with measuring(from_keys(keys), OPTIONS, frame, model) as evidence:
        study, fits = evidence.study, evidence.fits()
        used = study.indices("ab")
        new, shuffled = new_rows(binary)
        whole, truth = (
            fits.learner.fit(used, np.arange(len(study.rows))),
            true_score(fits.models(used), metric, new),
        )
        intervals = {
            f"{metric}, folds": (evidence.score("ab"), truth),
            f"{metric}, test rows": (
                TestRows(study, fits, fits.learner, whole, "ab").scores[0],
                true_score([whole], metric, new),
            ),
        }
        if metric not in ("r2", "roc_auc"):
            return intervals, {}
        without = true_score(fits.models(study.indices("a")), metric, new)
        intervals[f"{metric}, gain"] = evidence.gain("a", "ab").change, truth - without
        fall = truth - true_score(fits.models(used), metric, shuffled)
        intervals[f"{metric}, importance"] = evidence.importance["b"].score, fall
        with_noise = true_score(fits.models(study.indices(["a", "b", "noise"])), metric, new)
        intervals[f"{metric}, no gain"] = (
            evidence.gain("ab", ["a", "b", "noise"]).change,
            with_noise - truth,
        )
        noise, levels = study.index["noise"], study.index["levels"]
        residuals = study.folds.dependence.whitened(standardised(fits.residuals(used)))
        tests = {
            "G-test, a number": study.relevance[noise].p,
            "G-test, 50 levels": study.relevance[levels].p,
            "score test": score_test(study.columns[noise], study.folds.scored, residuals),
            "gain": evidence.gain("ab", ["a", "b", "noise"]).loss.p,
        }
    return intervals, {
        f"{name}, {'two classes' if binary else 'regression'}": p for name, p in tests.items()
    }


def false_findings(kind, runs):
    """Whole audits of a target that no column predicts."""
    count = 0
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        frame = table(kind, seed % 2, rng)
        frame[["a", "b"]] = table(kind, False, np.random.default_rng(seed + runs))[["a", "b"]]
        config = from_keys({"target": "y", "features": ["a", "noise"], **SPLITS[kind]})
        with measuring(config, OPTIONS, frame) as evidence:
            findings = judge(config, OPTIONS, evidence).findings
        count += any(f.rule not in ("no-signal", "holdout-shift") for f in findings)
    return count / runs


def main(runs, pool):
    rates, right = defaultdict(dict), True
    for kind in SPLITS:
        for metric in METRICS:
            intervals, tests = zip(
                *pool.map(partial(run, kind, metric), range(runs), chunksize=20), strict=True
            )
            for name in intervals[0]:
                rate = np.mean(
                    [e.low <= truth <= e.high for e, truth in (each[name] for each in intervals)]
                )
                rates[f"covers: {name}"][kind] = rate
                right &= COVERAGE[0] <= round(rate, 2) <= COVERAGE[1]
            for name in tests[0]:
                rates[f"p < {LEVEL}: {name}"][kind] = rate = np.mean(
                    [p[name] < LEVEL for p in tests]
                )
                right &= rate <= MOST_FALSE
        rates["a finding on pure noise"][kind] = rate = false_findings(kind, runs // 4)
        right &= rate <= LEVEL
    print(pd.DataFrame(rates).T.sort_index().to_string(float_format="{:.1%}".format))
    return right


if __name__ == "__main__":
    with ProcessPoolExecutor() as workers:
        sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 400, workers))
