"""The passes over every row: one to learn the types, one to fetch the sample, one to count."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.config.roles import roles
from featlint.config.schema import Settings
from featlint.core.runner import Runner
from featlint.data.dataset import Rows
from featlint.data.outline import Outline
from featlint.data.split import TEST, TRAIN
from featlint.data.values.cells import Coder, has_text, storage, used_labels
from featlint.data.values.levels import MOST_LEVELS
from featlint.data.values.survey import Survey, of_storage, survey
from featlint.sources.table import Part, Table

MOST_BATCHES_AT_ONCE = 4  # bounds memory on a machine with many cores


@dataclass(frozen=True)
class Scan:
    surveys: dict[str, Survey]
    by_batch: list[dict[str, Survey]]  # of the columns that had to be read
    roles: dict[str, list[pa.Array]]  # the whole of each role column, batch by batch
    sizes: list[list[int]]  # of each batch of each part


def scan(tables: Sequence[Table], names: Sequence[str], settings: Settings, runner: Runner) -> Scan:
    """Read the role columns, and any column whose type its storage does not settle."""
    named, surveys, unsure = list(dict.fromkeys(roles(settings).values())), {}, []
    for name in dict.fromkeys([*named, *names]):
        stored = {storage(table.schema[name]) for table in tables} - {"empty"} or {"empty"}
        if len(stored) > 1 or "text" in stored or name in settings.read.dates:
            unsure.append(name)
        else:
            surveys[name] = of_storage(stored.pop())
    parts = [part for table in tables for part in table.parts]
    columns, inner = list(dict.fromkeys([*named, *unsure])), _within_a_part(runner, len(parts))

    def look(rows: pa.Table) -> tuple[dict[str, Survey], pa.Table]:
        # Totals and footnotes have no target, and must not decide a column's type.
        labelled = rows.select(unsure)
        if unsure and not (known := has_text(rows[settings.target])).all():
            labelled = labelled.filter(known)
        return {name: survey(labelled[name], name, settings) for name in unsure}, rows.select(named)

    def read(part: Part) -> list[tuple[dict[str, Survey], pa.Table]]:
        return list(inner.stream(lambda batch: look(batch()), part.batches(columns)))

    by_part = runner.each(read, parts, MOST_BATCHES_AT_ONCE)
    batches = [batch for part in by_part for batch in part]
    if batches:
        surveys |= {name: reduce(add, (found[name] for found, _ in batches)) for name in unsure}
    cells = {name: [rows[name].combine_chunks() for _, rows in batches] for name in named}
    sizes = [[len(rows) for _, rows in part] for part in by_part]
    return Scan(surveys, [found for found, _ in batches], cells, sizes)


@dataclass(frozen=True)
class Scanned:
    """A `FullTable`: each part, with the outline of each of its batches."""

    parts: list[tuple[Part, list[Outline]]]
    coders: Mapping[str, Coder]

    def map(self, work: Callable[[Rows, Rows], Any], runner: Runner) -> list[Any]:
        return self._map(partial(_coded, work, self.coders), list(self.coders), runner)

    def fetch(self, others: Sequence[str], runner: Runner) -> list["Fetched"]:
        categories = [name for name, coder in self.coders.items() if coder.kind == "category"]
        return self._map(
            partial(_fetch, categories), list(dict.fromkeys([*self.coders, *others])), runner
        )

    def _map(self, work: Callable[..., Any], columns: list[str], runner: Runner) -> list[Any]:
        shared = work, columns, _within_a_part(runner, len(self.parts))
        by_part = runner.spread(_over_part, shared, self.parts, MOST_BATCHES_AT_ONCE)
        pa.default_memory_pool().release_unused()  # or what the batches took stays taken
        return [answer for part in by_part for answer in part]


@dataclass(frozen=True)
class Fetched:
    # Of one batch: its sampled training rows, test rows, and rows with no target.
    sides: list[pa.Table]
    labels: dict[str, pa.Array]  # of all of its rows, for columns that have few
    infinite: list[str]  # the columns of floats that hold infinity, in any row


def _within_a_part(runner: Runner, parts: int) -> Runner:
    """The cores that are left over when there are few parts, as for a single CSV file."""
    return Runner(max(min(runner.jobs, MOST_BATCHES_AT_ONCE) // max(parts, 1), 1))


def _over_part(
    shared: tuple[Any, list[str], Runner], task: tuple[Part, list[Outline]]
) -> list[Any]:
    (work, columns, runner), (part, outlines) = shared, task
    pairs = zip(part.batches(columns), outlines, strict=True)
    return list(runner.stream(lambda pair: work(pair[0](), pair[1]), pairs))


def _fetch(categories: list[str], batch: pa.Table, outline: Outline) -> Fetched:
    sides = [batch.filter(outline.sampled & (outline.side == side)) for side in (TRAIN, TEST, 0)]
    categories = [] if outline.sampled.all() else categories
    labels = {name: pc.unique(used_labels(batch[name])[: MOST_LEVELS + 100]) for name in categories}
    floats = (field.name for field in batch.schema if field.type in (pa.float32(), pa.float64()))
    return Fetched(sides, labels, [n for n in floats if pc.any(pc.is_inf(batch[n])).as_py()])


def _coded(work: Any, coders: Mapping[str, Coder], batch: pa.Table, outline: Outline) -> Any:
    sides = [np.flatnonzero(outline.side == side) for side in (TRAIN, TEST)]
    matrices = [np.empty((len(coders), len(rows))) for rows in sides]
    for at, (name, coder) in enumerate(coders.items()):
        values = coder(batch[name])
        for rows, matrix in zip(sides, matrices, strict=True):
            np.take(values, rows, out=matrix[at], mode="clip")  # "raise" would copy twice
    return work(*(outline[rows].rows(x.T) for rows, x in zip(sides, matrices, strict=True)))
