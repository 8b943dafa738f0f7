"""Small tables with a known truth, for the tests of the rules."""

import numpy as np
import pandas as pd

import featlint

SPLIT = {"method": "random"}


class Table:
    """Three honest drivers and two idle columns. `risk` is the drivers' summed effect."""

    def __init__(self, rows=1500, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        self.rows = rows
        self.frame = pd.DataFrame(
            {
                "age": rng.normal(40, 10, rows).round(2),
                "visits": rng.poisson(3, rows),
                "plan": rng.choice(["basic", "plus", "pro"], rows),
                "idle": rng.normal(size=rows),
                "colour": rng.choice(["red", "green", "blue", "grey"], rows),
            }
        )
        plan = self.frame["plan"].map({"basic": -0.7, "plus": 0, "pro": 0.7}).astype(float)
        age, visits = self.frame["age"], self.frame["visits"]
        self.risk = np.array((age - 40) / 10 - 0.4 * (visits - 3) + plan)

    def normal(self, spread=1.0):
        return self.rng.normal(0, spread, self.rows)

    def chance(self, share):
        return self.rng.random(self.rows) < share

    def event(self, extra=0.0):
        return (self.risk + extra - 0.8 + self.rng.logistic(size=self.rows) > 0).astype(int)

    def amount(self, extra=0.0):
        return self.risk + extra + self.normal()

    def days(self):
        return pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(self.rows) // 3, unit="D")

    def case(self, y, columns=(), **keys):
        added = pd.DataFrame({"y": y, **dict(columns)}, index=self.frame.index)
        return self.frame.join(added), {"split": SPLIT, **keys}


def lint(case, *rules, **more):
    frame, keys = case
    result = featlint.lint(frame, target="y", select=list(rules), cache=False, **keys | more)
    assert not [each for each in result.skipped if each.status == "crashed"]
    return result


def named(case, rule):
    """The features of each error or warning that the rule gives."""
    findings = lint(case, rule).findings
    return [set(f.features) for f in findings if f.severity != "info" or rule == "no-signal"]


def only(case, rule):
    (finding,) = lint(case, rule).findings
    return finding
