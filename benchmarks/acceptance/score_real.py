"""The tables in $TABLES, read as published: python score_real.py [--hard] [NAME ...]

A leaky table is stopped when `likely-leak` names one of its leak columns. A leak column is named
when `likely-leak` or `dominant-feature` names it. An honest column that `likely-leak` names is a
false accusation. `dominant-feature` on a clean table is a question to the user, and is rationed;
so are its questions about honest columns in leaky tables.
--hard takes $TABLES/hard, with lower goals.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from case import check, named

DATA = Path(os.environ["TABLES"])
STOPPED_GOAL, NAMED_GOAL, ACCUSING_TABLES_GOAL, QUESTIONED_GOAL = 0.9, 0.8, 1, 0.35
HARD_GOALS = 0.75, 0.7  # stopped, named
Linter = Callable[[Path, dict[str, Any]], dict[str, set[str]]]


def featlint(path: Path, case: dict[str, Any]) -> dict[str, set[str]]:
    return named(check(path, "--target", case["target"]))


def score(
    cases: dict[str, dict[str, Any]],
    folder: Path,
    lint: Linter = featlint,
    goals: tuple[float, float] = (STOPPED_GOAL, NAMED_GOAL),
) -> bool:
    stopped = leaky = hits = leaks = accusing = questioned = clean = failed = idle = 0
    for name, case in cases.items():
        try:
            said = lint(folder / f"{name}.csv.gz", case)
        except RuntimeError as error:
            print(f"{name}: {error}")
            said, failed = {}, failed + 1
        sure, asked = said.get("likely-leak", set()), said.get("dominant-feature", set())
        truth = set(case["leaks"])
        fair = {*truth, *case["soft_leaks"], *case["either"]}
        false = sure - fair
        idle += len(asked - fair) if truth else 0
        missed = truth - sure - asked
        leaky += bool(truth)
        stopped += bool(truth & sure)
        leaks += len(truth)
        hits += len(truth - missed)
        accusing += bool(false)
        if not truth and not case["soft_leaks"]:
            clean += 1
            questioned += bool(asked)
        if missed or false or (truth and not truth & sure):
            print(f"{name}: missed {sorted(missed)}, asked {sorted(asked)}, false {sorted(false)}")
    print(
        f"stopped {stopped}/{leaky} leaky tables; named {hits}/{leaks} leak columns; "
        f"false accusations in {accusing}/{len(cases)} tables; "
        f"questions on {questioned}/{clean} clean tables and {idle} honest columns of leaky ones; "
        f"{failed} without a result"
    )
    return (
        stopped >= goals[0] * leaky
        and hits >= goals[1] * leaks
        and idle <= hits / 2
        and accusing <= ACCUSING_TABLES_GOAL
        and questioned <= QUESTIONED_GOAL * clean
        and not failed
    )


if __name__ == "__main__":
    hard = "--hard" in sys.argv
    folder, goals = (DATA / "hard", HARD_GOALS) if hard else (DATA, (STOPPED_GOAL, NAMED_GOAL))
    every = json.loads((folder / "cases.json").read_text(encoding="utf-8"))
    chosen = [name for name in sys.argv[1:] if name != "--hard"] or every
    sys.exit(not score({name: every[name] for name in chosen}, folder, goals=goals))
