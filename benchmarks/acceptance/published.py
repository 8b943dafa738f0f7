"""Three published results that featlint must reproduce: python published.py"""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from case import Case, check, named

DATA = Path(os.environ["TABLES"])  # the public tables are not part of the project
Claim = tuple[str, bool]
FOREST = {
    "class": "sklearn.ensemble.RandomForestRegressor",
    "params": {"n_estimators": 200, "min_samples_leaf": 5, "random_state": 0},
}
# |r| with the target, and permutation importance under the forest (David Taiwo Balogun's figures)
EXPERIMENT = {
    "u_shape": (0.022, 0.912),
    "xor_b": (0.011, 0.411),
    "xor_a": (0.024, 0.408),
    "linear": (0.319, 0.063),
    "linear_copy": (0.317, 0.034),
    "noise": (0.015, -0.001),
}
AMES_PAIRS = {
    ("GarageArea", "GarageCars"): 0.8825,
    ("GarageYrBlt", "YearBuilt"): 0.8257,
    ("GrLivArea", "TotRmsAbvGrd"): 0.8255,
    ("1stFlrSF", "TotalBsmtSF"): 0.8195,
}


def experiment() -> pd.DataFrame:
    rng = np.random.default_rng(42)
    t = pd.DataFrame(
        {c: rng.normal(size=5000) for c in ("linear", "u_shape", "xor_a", "xor_b", "noise")}
    )
    t["linear_copy"] = t["linear"] + rng.normal(scale=0.05, size=5000)
    effect = t["linear"] + 1.5 * t["u_shape"] ** 2 + 2 * np.sign(t["xor_a"] * t["xor_b"])
    return t.assign(y=effect + rng.normal(scale=0.5, size=5000))


def lint(table: pd.DataFrame, target: str, **config: Any) -> dict[str, Any]:
    """Lint with no split, since the published figures use every row."""
    with tempfile.TemporaryDirectory() as folder:
        return check(Case(table, {"target": target, **config}).write(Path(folder)))


def pearson_twins(table: pd.DataFrame, target: str, threshold: float) -> list[dict[str, Any]]:
    rules = {"redundant-pair": {"threshold": threshold, "measures": ["pearson"]}}
    findings = lint(table, target, rules=rules)["findings"]
    return [finding["evidence"] for finding in findings if finding["rule"] == "redundant-pair"]


def pairs(twins: list[dict[str, Any]]) -> dict[tuple[str, ...], float]:
    return {tuple(sorted(p["features"])): round(p["value"], 4) for t in twins for p in t["pairs"]}


def experiment_claims() -> Iterator[Claim]:
    result = lint(experiment(), "y", model=FOREST)
    said, rows = named(result), {row["name"]: row for row in result["features"]}
    for name, (r, importance) in EXPERIMENT.items():
        yield f"|r| of {name} is {r}", abs(abs(rows[name]["pearson"]) - r) < 0.001
        near = abs(rows[name]["permutation"]["mean"] - importance) < 0.03 + 0.08 * importance
        yield f"permutation importance of {name} is about {importance}", near
    information = {name: row["mutual_information"] for name, row in rows.items()}
    order = information["u_shape"] > information["linear"] > 0.05 > information["xor_a"]
    yield "mutual information sees the U-shape and not the XOR", order
    yield "SHAP ranks u_shape far above noise", rows["u_shape"]["shap"] > 10 * rows["noise"]["shap"]
    yield "all features score 0.846", abs(result["scores"]["configured"]["mean"] - 0.846) < 0.03
    for rule in ("redundant-pair", "split-credit"):
        yield f"{rule} names the twins", said.get(rule) == {"linear", "linear_copy"}
    yield "missing-holdout fires", "missing-holdout" in said
    yield "no leak, nothing unstable", not {"likely-leak", "unstable-importance"} & said.keys()

    cut = {"method": "correlation", "threshold": 0.1, "fitted_on": "all"}
    result = lint(experiment(), "y", model=FOREST, selection=cut)
    lost, scores = named(result).get("correlation-cut"), result["scores"]
    yield "correlation-cut names the three lost columns", lost == {"u_shape", "xor_a", "xor_b"}
    yield "the cut scores 0.006", abs(scores["configured"]["mean"] - 0.006) < 0.04
    yield "all candidates score 0.846", abs(scores["all_candidates"]["mean"] - 0.846) < 0.03


def table_claims() -> Iterator[Claim]:
    ames = pd.read_csv(DATA / "ames.csv.gz").select_dtypes("number").drop(columns="Id")
    yield "Ames has no pair above 0.9", not pearson_twins(ames, "SalePrice", 0.9)
    twins = pearson_twins(ames, "SalePrice", 0.8)
    yield "Ames has the four published pairs above 0.8", pairs(twins) == AMES_PAIRS
    yield "GrLivArea is the one to keep", "GrLivArea" in [twin["keep"] for twin in twins]
    iris = pd.read_csv(DATA / "iris.csv.gz")
    found = sorted(pairs(pearson_twins(iris, "species", 0.8)).values())
    yield "iris has three pairs above 0.8", found == [0.8179, 0.8718, 0.9629]


if __name__ == "__main__":
    claims = [*experiment_claims(), *table_claims()]
    for claim, holds in claims:
        if not holds:
            print(f"does not hold: {claim}")
    print(f"{sum(holds for _, holds in claims)}/{len(claims)} published results reproduced")
    sys.exit(not all(holds for _, holds in claims))
