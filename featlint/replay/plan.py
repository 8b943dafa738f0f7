"""Which probes to run, and at which cut-offs."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, cycle, islice

import numpy as np

from featlint.config.schema import Settings
from featlint.replay.baseline import Baseline
from featlint.replay.inputs import Input
from featlint.replay.probes import SEED, Changer, Probe
from featlint.stats import Array
from featlint.stats.arrays import FEW, numbered

MOST_BUILDS = 25  # with the two that change nothing
MOST_SOURCES, MOST_COLUMNS = 4, 9  # that get a probe of their own
# The share of the rows before a cut-off. Golden steps fall in time with no calendar.
EARLIEST, LATEST, STEP = 0.3, 0.92, 0.6180339887
SOME = 2000  # rows whose own target may change in one probe
RARE = 0.3  # a value of a feature with at most this share of the rows


def plan(settings: Settings, baseline: Baseline, changer: Changer) -> list[Probe]:
    timed = [e for e in changer.inputs if e.time is not None or e.known_at] if settings.time else []
    probes = list(_of_test_rows(settings, baseline, changer, bool(timed)))
    if baseline.time is None:
        return probes
    cutoffs = _Cutoffs(baseline, settings.group)
    if changer.targets:
        moments = (cutoffs.usual(), cutoffs.start(), *islice(cutoffs.telling(changer.inputs), 2))
        probes += [Probe("targets", cutoff=each) for each in dict.fromkeys(moments)]
    if not timed:
        return probes
    probes += [Probe("delete", cutoff=cutoffs.usual()) for _ in range(2)]
    probes.append(Probe("scramble", cutoff=cutoffs.start()))
    for each in timed[:MOST_SOURCES] if len(timed) > 1 else ():
        probes.append(Probe("delete", cutoff=cutoffs.just_before(each), source=each.name))
    room = min(MOST_BUILDS - 4 - len(probes), MOST_COLUMNS)
    for source, names in _column_groups(timed, changer, room):
        cutoff = cutoffs.at_missing(source, names) or cutoffs.just_before(source)
        probes.append(Probe("scramble", cutoff=cutoff, source=source.name, columns=names))
    rest = chain(islice(cutoffs.telling(timed), 6), iter(cutoffs.usual, None))
    kinds = cycle(("scramble", "scramble", "delete"))
    spare = MOST_BUILDS - 2 - len(probes) if len(cutoffs.moments) > 1 else 0
    return probes + [Probe(k, cutoff=c) for k, c in islice(zip(kinds, rest, strict=False), spare)]  # type: ignore[arg-type]


def _of_test_rows(
    settings: Settings, baseline: Baseline, changer: Changer, timed: bool
) -> Iterator[Probe]:
    random, by_time = np.random.default_rng(SEED), settings.split.method == "time"
    if baseline.time is not None and baseline.test.any():
        by_time |= np.nanmedian(baseline.time[baseline.test]) >= np.nanmax(
            baseline.time[baseline.train]
        )
    has_test = baseline.test.any() and not by_time
    # A build that makes a stratified split of its own would hold out other rows.
    if changer.targets and has_test and not settings.split.stratify:
        yield Probe("targets", "test", rows=baseline.test)
    if changer.targets and baseline.time is None:
        train = (
            baseline.train
            if has_test and not settings.split.stratify
            else baseline.train | baseline.test
        )
        for _ in range(2):
            drawn = train & (random.random(baseline.rows) < min(0.5, SOME / train.sum()))
            half = random.random(baseline.rows) < 0.5
            yield Probe("targets", "some", rows=drawn & half, controls=drawn & ~half)
        for row in random.choice(np.flatnonzero(train), 3):
            yield Probe("targets", "one", rows=np.arange(baseline.rows) == row)
    if not timed and baseline.test.any() and any(row is not None for row in changer.rows.values()):
        yield Probe("delete", "test", rows=baseline.test)
        yield Probe("scramble", "test", rows=baseline.test)


def _column_groups(
    sources: Sequence[Input], changer: Changer, room: int
) -> list[tuple[Input, tuple[str, ...]]]:
    """One column a probe if there is room, and else several."""
    free = {
        e.name: [n for n in changer.free[e.name] if e.time is not None or n in e.known_at]
        for e in sources
    }
    total, found = sum(map(len, free.values())), []
    for source in sources:
        names = free[source.name]
        groups = min(len(names), max(room * len(names) // max(total, 1), 1))
        found += [(source, tuple(names[at::groups])) for at in range(groups)]
    return found[:room]


class _Cutoffs:
    """Moments at which the table has rows. A short look-ahead shows only in those."""

    def __init__(self, baseline: Baseline, group: str | None) -> None:
        assert baseline.time is not None
        self.baseline, self.time, self.group = baseline, baseline.time, group
        self.ordered = np.sort(self.time[~np.isnan(self.time)])
        self.moments, self._places = np.unique(self.ordered), count(STEP, STEP)

    def usual(self) -> float:
        place = EARLIEST + (LATEST - EARLIEST) * (next(self._places) % 1)
        return float(self.ordered[int(place * len(self.ordered))])

    def just_before(self, source: Input) -> float:
        """The last moment before one of its rows, where a join to the nearest would take that."""
        usual = self.usual()
        later = np.empty(0) if source.time is None else source.time[source.time > usual]
        return (
            float(self.moments[np.searchsorted(self.moments, later.min()) - 1])
            if len(later)
            else usual
        )

    def start(self) -> float:
        """Where a window is still empty, and gets filled from later rows."""
        return float(self.moments[0])

    def at_missing(self, source: Input, names: Sequence[str]) -> float | None:
        """Where a missing value of a source may be filled from later rows."""
        if source.time is None:
            return None
        cells = source.cells
        missing = np.isnan([cells.values(name, cells.lenient_coder(name)) for name in names])
        return self._commonest(source.time[missing[missing.mean(axis=1) < 0.9].any(axis=0)])

    def telling(self, sources: Sequence[Input]) -> Iterator[float]:
        """At the starts of groups, at missing values, and at each feature's rare values."""
        values, found = self.baseline.values, []
        if self.group in values:
            codes = numbered(values[self.group])
            starts = np.full(codes.max() + 1, np.inf)
            np.fmin.at(starts, codes, self.time)
            found.append(self._commonest(starts))
        found += [
            self.at_missing(each, each.rows.column_names[:50])
            for each in sources
            if each.known_at == {}
        ]
        rare = [flags for x in values.values() if (flags := _rare_rows(x)) is not None]
        for turn in range(4):
            found += [self._commonest(self.time[flags], turn) for flags in rare]
        return iter(dict.fromkeys(each for each in found if each is not None))

    def _commonest(self, times: Array, turn: int = 0) -> float | None:
        """The table's moment that most of these lead up to, away from both ends."""
        at = np.searchsorted(self.moments, times[~np.isnan(times)] - 1e-9)
        counts = np.bincount(at, minlength=len(self.moments))[: len(self.moments)].astype(float)
        counts[: len(counts) // 5] = counts[len(counts) - len(counts) // 10 :] = 0
        counts += (counts > 0) * np.random.default_rng(turn).random(len(counts)) * (1 + turn)
        return float(self.moments[counts.argmax()]) if counts.any() else None


def _rare_rows(x: Array) -> Array | None:
    """The rows in which a flag is set."""
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    if not 1 < len(values) < FEW or counts.min() > RARE * len(x):
        return None
    return x == values[counts.argmin()]
