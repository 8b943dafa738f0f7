"""False findings on pure noise, and the coverage of intervals: python benchmarks/calibration.py"""

import sys

import numpy as np
import pandas as pd
from tables import customers

import featlint
from featlint.core.findings import Estimate

RUNS, MOST_FALSE, LEAST_COVERED = 100, 2, 0.90
SPLIT = {"method": "random"}
LINEAR = {"class": "sklearn.linear_model.LinearRegression"}


def main() -> int:
    false = 0
    covered: dict[str, list[bool]] = {}

    def note(what: str, interval: Estimate, truth: float) -> None:
        covered.setdefault(what, []).append(interval.low <= truth <= interval.high)

    for seed in range(RUNS):
        rng = np.random.default_rng(seed)
        frame, _ = customers(rng, int(rng.integers(300, 3000)))
        y = rng.random(len(frame)) < 0.3 if seed % 2 else rng.normal(size=len(frame))
        # Every third run also declares a cut, so that the search for lost signal is tried.
        cut = {"features": list(frame)[:3], "selection": {"method": "correlation"}}
        keys = {"split": SPLIT, "cache": False, **({} if seed % 3 else cut)}
        result = featlint.lint(frame.assign(y=y), target="y", **keys)
        wrong = [finding for finding in result.findings if finding.severity != "info"]
        false += bool(wrong)
        for finding in wrong:
            print(f"seed {seed}: {finding.rule}: {finding.message}")
        if seed % 2:
            note("AUC of noise", result.scores.configured, 0.5)
        for row in result.features:
            if row.permutation and row.permutation.high > row.permutation.low:
                note("importance of noise", row.permutation, 0)

        # y = a + b / 2 + noise has variance 2.25, and shuffling a column costs twice its part.
        a, b, noise = rng.normal(size=(3, 1000))
        frame = pd.DataFrame({"a": a, "b": b, "y": a + b / 2 + noise})
        result = featlint.lint(frame, target="y", model=LINEAR, split=SPLIT, cache=False)
        note("R² of a linear truth", result.scores.configured, 1.25 / 2.25)
        for row in result.features:
            note(
                "importance in a linear truth", row.permutation, {"a": 2, "b": 0.5}[row.name] / 2.25
            )

    shares = {what: float(np.mean(hits)) for what, hits in covered.items()}
    coverage = "; ".join(f"{what} {share:.0%}" for what, share in shares.items())
    print(f"false findings in {false}/{RUNS} runs on noise; 95% intervals cover: {coverage}")
    return int(false > MOST_FALSE or min(shares.values()) < LEAST_COVERED)


if __name__ == "__main__":
    sys.exit(main())
