"""Score featlint on the tables in $TABLES, read as published: python score_real.py [NAME ...]

A leaky table is stopped when `likely-leak` names one of its leak columns. A leak column is named
when `likely-leak` or `dominant-feature` names it. An honest column that `likely-leak` names is a
false accusation. `dominant-feature` on a clean table is a question to the user, and is rationed.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from case import check, named

DATA = Path(os.environ["TABLES"])  # the public tables are not part of the project
STOPPED_GOAL, NAMED_GOAL, ACCUSING_TABLES_GOAL, QUESTIONED_GOAL = 0.9, 0.8, 1, 0.35
Linter = Callable[[Path, dict[str, Any]], dict[str, set[str]]]


def featlint(path: Path, case: dict[str, Any]) -> dict[str, set[str]]:
    return named(check(path, "--target", case["target"]))


def score(cases: dict[str, dict[str, Any]], folder: Path, lint: Linter = featlint) -> bool:
    stopped = leaky = hits = leaks = accusing = questioned = clean = failed = 0
    for name, case in cases.items():
        try:
            said = lint(folder / f"{name}.csv.gz", case)
        except RuntimeError as error:
            print(f"{name}: {error}")
            said, failed = {}, failed + 1
        sure, asked = said.get("likely-leak", set()), said.get("dominant-feature", set())
        truth = set(case["leaks"])
        false = sure - truth - set(case["soft_leaks"]) - set(case["either"])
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
        f"questions on {questioned}/{clean} clean tables; {failed} without a result"
    )
    return (
        stopped >= STOPPED_GOAL * leaky
        and hits >= NAMED_GOAL * leaks
        and accusing <= ACCUSING_TABLES_GOAL
        and questioned <= QUESTIONED_GOAL * clean
        and not failed
    )


if __name__ == "__main__":
    every = json.loads((DATA / "cases.json").read_text(encoding="utf-8"))
    sys.exit(not score({name: every[name] for name in sys.argv[1:] or every}, DATA))
