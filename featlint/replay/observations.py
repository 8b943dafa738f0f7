"""What one probe did to each feature, in the rows that may not know what was changed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import stats

from featlint.data.others import Untyped
from featlint.replay.baseline import Baseline
from featlint.replay.probes import Probe
from featlint.replay.shapes import Shape, shape_of
from featlint.stats import Array
from featlint.stats.arrays import FEW, numbered
from featlint.stats.levels import PER_COLUMN

NEAR = 0.02  # of the rows before a cut-off
STRETCHES = {"the last 10 rows": 10, "the 90 before": 100, "the 900 before": 1000, "earlier": None}


@dataclass(frozen=True)
class Change:
    rows: int
    of: int
    at_cutoff: int
    earliest: float  # the time of the first row that changed
    to_the_end: bool  # even the table's first rows changed
    sure: bool  # False for a stray row or two, as when ties fall another way
    shape: Shape
    profile: list[tuple[str, float]]


@dataclass(frozen=True)
class Observation:
    changes: dict[str, Change]
    at_cutoff: int  # rows that were compared there
    moved: bool  # whether anything at all differs, in any row
    target_moved: bool


def observe(baseline: Baseline, probe: Probe, built: Untyped) -> Observation:
    rows, values = baseline.aligned(built)
    changed = {
        name: baseline.differs(name, rows, each) & ~baseline.unsteady[name][rows]
        for name, each in values.items()
        if baseline.is_steady(name)
    }
    moved = len(built) != baseline.rows or any(each.any() for each in changed.values())
    time = np.zeros(len(rows)) if baseline.time is None else baseline.time[rows]
    watched = _watched(probe, rows, time)
    watched = watched[np.argsort(-time[watched], kind="stable")]  # the cut-off first
    on_target = changed.pop(baseline.target, np.zeros(len(rows), bool))
    found = {}
    for name, flags in changed.items():
        old, new = baseline.values[name][rows], values[name]
        if not flags[watched].any():
            continue
        if probe.whom == "some":
            shape = _follows_own_target(
                probe, rows, np.where(flags, new - old, 0), old, new, baseline
            )
        else:
            shape = shape_of(baseline, name, rows[watched], new[watched], flags[watched])
        found[name] = _change(flags[watched], time[watched], probe, shape)
    dropped = baseline.time is not None and len(watched) < np.sum(baseline.time <= probe.cutoff)
    target_moved = bool(on_target[watched].any() or dropped)
    return Observation(found, int(np.sum(time[watched] == probe.cutoff)), moved, target_moved)


def _watched(probe: Probe, rows: Array, time: Array) -> Array:
    if probe.rows is None:
        return np.flatnonzero(time <= probe.cutoff)
    if probe.kind != "targets":
        return np.flatnonzero(~probe.rows[rows])
    return np.flatnonzero(probe.rows[rows]) if probe.whom == "one" else np.arange(len(rows))


def _change(flags: Array, time: Array, probe: Probe, shape: Shape) -> Change:
    places, edges = np.flatnonzero(flags), [0, *STRETCHES.values()]
    parts = zip(STRETCHES, (flags[a:b] for a, b in pairwise(edges)), strict=True)
    near = probe.rows is None and (places[0] <= NEAR * len(flags) or time[places[0]] == time[0])
    return Change(
        rows=len(places),
        of=len(flags),
        at_cutoff=int(flags[time == probe.cutoff].sum()),
        earliest=float(time[places[-1]]),
        to_the_end=bool(places[-1] > 0.9 * len(flags) > FEW and time[places[-1]] < time[0]),
        sure=bool(near or len(places) >= 3 or probe.whom == "one"),
        shape=shape,
        profile=[(label, float(part.mean())) for label, part in parts if len(part) >= FEW],
    )


def _follows_own_target(
    probe: Probe, rows: Array, change: Array, old: Array, new: Array, baseline: Baseline
) -> Shape:
    """A randomised trial: rows whose target changed, against rows that were drawn alike.

    An out-of-fold encoder moves too, but in no direction that depends on the row's own target.
    """
    assert probe.rows is not None and probe.controls is not None
    was = baseline.values[baseline.target][rows]
    # A changed target moves away from its own value, so it tends towards the usual one.
    direction = np.sign(np.nanmean(was) - was)
    signed = np.nan_to_num(change * direction)
    treated, controls = signed[probe.rows[rows]], signed[probe.controls[rows]]
    if (
        min(len(treated), len(controls)) >= FEW
        and stats.mannwhitneyu(treated, controls).pvalue < PER_COLUMN
    ):
        return "own"
    a, b = numbered(old.round(9)), numbered(new.round(9))
    by_group = a.max() < len(a) / 2 and len(np.unique(a * len(a) + b)) == a.max() + 1
    return "by group" if by_group else "local"
