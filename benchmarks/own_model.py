"""What featlint costs with the user's own model: python own_model.py [MODEL or SHAPE ...]

The unit is the user's own cross-validation: a process that reads the table and fits the model on
five folds, on all cores. A MODEL is checked cold, with the HTML report, and again after each of
three edits. A SHAPE takes a forest through every command. Exit 1 means a miss.
Needs xgboost and catboost.
"""

import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from scale import check, measure, python, verdict, write

FOREST = "sklearn.ensemble.RandomForestClassifier"
MODELS = {
    "forest": (FOREST, {"n_estimators": 300}, 20_000),
    "xgboost": ("xgboost.XGBClassifier", {"n_estimators": 600, "learning_rate": 0.03}, 20_000),
    "catboost": ("catboost.CatBoostClassifier", {"verbose": 0}, 10_000),
    "network": ("sklearn.neural_network.MLPClassifier", {"max_iter": 60}, 20_000),
    "svm": ("sklearn.svm.SVC", {}, 20_000),
}
# Rows, columns and classes.
SHAPES = {
    "small": (2_000, 12, 2),
    "tall": (100_000, 12, 2),
    "wide": (3_000, 600, 2),
    "classes": (10_000, 20, 20),
}
LOAD = """import importlib, json, sys, pandas
keys = json.load(open("featlint.yaml"))
module, _, kind = keys["model"]["class"].rpartition(".")
model = getattr(importlib.import_module(module), kind)(**keys["model"]["params"])
table = pandas.read_parquet("0.parquet")[[*keys["features"], "y"]]
"""
CROSS_VALIDATE = f"""{LOAD}from sklearn.model_selection import cross_val_score
cross_val_score(model, table.drop(columns="y"), table.y, n_jobs=-1)"""
API = f"""{LOAD}import featlint
featlint.lint(table, target="y", model=model, split=keys["split"], cache=False)"""


def numbers(columns: int) -> list[str]:
    return ["twin", "flag", *(f"x{j}" for j in range(columns - 3))]


def model(name: str) -> bool:
    path, params, rows = MODELS[name]
    write(1, rows, 41, rows // 15)
    keys = {"model": {"class": path, "params": params}, "features": numbers(41)}
    cold = check(**keys).require("flag").seconds
    theirs = python("-c", CROSS_VALIDATE).seconds
    met = [verdict(f"{name}: cold, {cold:.1f} s over their {theirs:.1f} s", cold / theirs, 1)]
    said = {"reason": "on purpose", "by": "benchmark"}
    edits = {
        "a waiver": {"waivers": [{"rule": "redundant-pair", "expires": "2999-01-01", **said}]},
        "a statement": {"available": [{"features": ["x0", "x1"], **said}]},
        "a feature fewer": {"features": numbers(40)},
    }
    for what, edit in edits.items():
        again = check(**keys | edit).seconds
        goal = 0.5 if "features" in edit else 0.25
        met.append(verdict(f"{name}: after {what}, {again:.1f} s over cold", again / cold, goal))
    return all(met)


def shape(name: str) -> bool:
    """Each command starts with an empty cache."""
    import pandas as pd

    rows, columns, classes = SHAPES[name]
    write(1, rows, columns, rows // 15)
    if classes > 2:
        table = pd.read_parquet("0.parquet")
        labels = pd.qcut(table.x0 + table.x1 + table.x3 + table.y, classes, labels=False)
        table.assign(y=labels.map("class {}".format)).to_parquet("0.parquet")
    params = {"n_estimators": 20 if name == "tall" else 100}
    keys = {"model": {"class": FOREST, "params": params}, "features": numbers(columns)}
    check("--static", **keys)
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for words in (["init"], ["add", "featlint.yaml"], [*identity, "commit", "-m", "list"]):
        subprocess.run(["git", *words], capture_output=True, check=True)
    check("--static", **keys | {"features": numbers(columns - 1)})
    theirs = python("-c", CROSS_VALIDATE).seconds
    commands = {
        "check": ["check"],
        "report": ["check", "--report", "r.html"],
        "select": ["select"],
        "diff": ["diff", "HEAD"],
        "signoff": ["signoff"],
    }
    seconds = {what: _timed("-m", "featlint", *words) for what, words in commands.items()}
    seconds |= {"API": _timed("-c", API), "review": _timed(__file__, "--review")}
    ratios = ", ".join(f"{what} {each / theirs:.2f}" for what, each in seconds.items())
    print(f"{name}, {rows:,} x {columns}, over their {theirs:.1f} s: {ratios}")
    return True


def _timed(*arguments: str) -> float:
    shutil.rmtree(Path(os.environ["FEATLINT_CACHE_DIR"], "entries"), ignore_errors=True)
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(done.stderr or done.stdout)
    return time.perf_counter() - start


def review() -> None:
    from featlint.commands.review import Review
    from featlint.config.load import load
    from featlint.engine.options import RunOptions

    session = Review(load(Path("featlint.yaml")), RunOptions(detail=False), "benchmark")
    for question in session.questions():
        names = question.features
        session.late(names) if "flag" in names else session.known(names, "")
        session.standing()


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if sys.argv[1:] == ["--review"]:
        sys.exit(review())
    if set(names := sys.argv[1:] or [*MODELS, *SHAPES]) - {*MODELS, *SHAPES}:
        sys.exit(__doc__)
    met = [measure(partial(model if name in MODELS else shape, name)) for name in names]
    sys.exit(not all(met))
