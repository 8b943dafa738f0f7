"""Score featlint on invented cases: python benchmarks/invented.py [--seeds 0 1] [PREFIX ...]

The cases are synthetic and model-labelled, and were written without reading the detectors.
"""

from __future__ import annotations

import argparse
import sys

from cases import honest, leaks, others  # noqa: F401  (importing registers the families)
from tables import ANY, FAMILIES, build

from featlint.config.load import from_keys
from featlint.engine.options import RunOptions
from featlint.engine.run import lint

COUNTED = {
    "likely-leak",
    "redundant-pair",
    "correlation-cut",
    "unstable-importance",
    "split-credit",
    "holdout-overlap",
    "holdout-shift",
    "lost-signal",
}
LEAST_FOUND, MOST_FALSE = 0.90, 0.03


def trial(name: str, seed: int) -> tuple[bool, list[str], list[str]]:
    """Whether the case has a fault, what featlint missed, and what it wrongly said."""
    case, alias = build(name, seed)
    result = lint(from_keys(case.keys), RunOptions(detail=False, cache=False), case.frame)
    findings = [
        f for f in result.findings if f.rule in COUNTED and f.severity in ("error", "warning")
    ]

    def spell(columns: set[str]) -> list[str]:
        return [f"{old} ({new})" for old, new in alias.items() if new in columns]

    misses, alarms = [], []
    for rule, columns in case.must.items():
        named = [f.features for f in findings if f.rule == rule]
        absent = columns.difference(*named)
        if absent or not named:
            misses.append(f"MISS {rule} {spell(absent)}")
    for finding in findings:
        fair = case.must.get(finding.rule, set()) | case.may.get(finding.rule, set())
        if ANY in fair or case.must.get(finding.rule) == set():
            continue
        extra = set(finding.features) - fair
        if extra or not fair:
            alarms.append(f"FALSE {finding.rule} {spell(extra)}: {finding.message}")
    if result.verdict == "incomplete":  # silence from a crashed rule is not a clean result
        alarms.append(f"INCOMPLETE {[f'{s.rule}: {s.reason}' for s in result.skipped]}")
    return bool(case.must), misses, alarms


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", metavar="PREFIX")
    parser.add_argument("--seeds", nargs="+", default=["0", "1"])
    options = parser.parse_args()
    # argparse hands --seeds every word after it, prefixes included.
    seeds = [int(word) for word in options.seeds if word.isdigit()]
    prefixes = options.prefixes + [word for word in options.seeds if not word.isdigit()]
    names = [name for name in FAMILIES if name.startswith(tuple(prefixes) or "")]
    if not names or not seeds:
        parser.error("give a whole-number seed, and a prefix that some family starts with")

    faults = found = false = 0
    for name in names:
        for seed in seeds:
            faulty, misses, alarms = trial(name, seed)
            faults += faulty
            found += faulty and not misses
            false += bool(alarms)
            for line in misses + alarms:
                print(f"{name} seed {seed}: {line}", flush=True)
    runs = len(names) * len(seeds)
    print(f"found {found}/{faults}; false alarms in {false}/{runs} runs")
    return int(found < LEAST_FOUND * faults or false > MOST_FALSE * runs)


if __name__ == "__main__":
    sys.exit(main())
