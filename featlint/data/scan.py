"""The two passes over the data: one to learn about every row, one to fetch the sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.config.schema import Settings
from featlint.core.runner import Runner
from featlint.data.arrays import from_numpy, whole
from featlint.data.dataset import MOST_BLOCKS_AT_ONCE, Array
from featlint.data.readers.table import Block, Piece, Table
from featlint.data.roles import roles
from featlint.data.values.cells import Coder, has_text, storage, used_labels
from featlint.data.values.levels import MOST_LEVELS
from featlint.data.values.survey import Survey, of_storage, survey


@dataclass
class Scan:
    surveys: dict[str, Survey]
    roles: dict[str, list[pa.Array]]  # the whole of each role column, block by block
    pieces: list[Piece] = field(default_factory=list)
    starts: list[int] = field(default_factory=lambda: [0])  # of the pieces, and then the end
    table_ends: list[int] = field(default_factory=list)


def scan(tables: Sequence[Table], names: Sequence[str], settings: Settings, runner: Runner) -> Scan:
    """Read the role columns, and any column whose type its storage does not settle."""
    found = Scan({}, {name: [] for name in roles(settings).values()})
    unsure = []
    for name in dict.fromkeys([*found.roles, *names]):
        stored = {storage(table.types[name]) for table in tables} - {"empty"} or {"empty"}
        if len(stored) > 1 or "text" in stored or name in settings.read.dates:
            unsure.append(name)
        else:
            found.surveys[name] = of_storage(stored.pop())
    columns = list(dict.fromkeys([*found.roles, *unsure]))

    def look(block: Block) -> tuple[dict[str, Survey], dict[str, pa.Array]]:
        rows = block()
        # Totals and footnotes have no target, and must not decide a column's type.
        labelled = rows.select(unsure)
        if unsure and not (known := has_text(rows[settings.target])).all():
            labelled = labelled.take(from_numpy(np.flatnonzero(known)))
        surveys = {name: survey(labelled[name], name, settings) for name in unsure}
        return surveys, {name: whole(rows[name]) for name in found.roles}

    for table in tables:
        for stream in table.streams:
            count = 0
            for blocks in _windows(stream(columns), min(runner.jobs, MOST_BLOCKS_AT_ONCE)):
                for surveys, cells in runner.each(look, blocks):
                    for name, more in surveys.items():
                        earlier = found.surveys.get(name)
                        found.surveys[name] = earlier + more if earlier else more
                    for name, array in cells.items():
                        found.roles[name].append(array)
                    found.starts.append(found.starts[-1] + len(cells[settings.target]))
                count += len(blocks)
            found.pieces += [Piece(stream, at, count) for at in range(count)]
        found.table_ends.append(found.starts[-1])
    return found


def _windows(blocks: Iterator[Block], size: int) -> Iterator[list[Block]]:
    while window := list(islice(blocks, size)):
        yield window


@dataclass(frozen=True)
class Fetched:
    rows: list[pa.Table]  # for each side, the sampled rows of one block
    labels: dict[str, pa.Array]  # of all of its rows, for columns that have few


def fetch(
    found: Scan,
    coders: Mapping[str, Coder],
    samples: Sequence[Array],
    sampled: bool,
    runner: Runner,
) -> list[Fetched]:
    categories = [name for name, coder in coders.items() if coder.kind == "category" and sampled]
    tasks = [
        (piece, [rows[slice(*np.searchsorted(rows, [start, end]))] - start for rows in samples])
        for piece, start, end in zip(found.pieces, found.starts, found.starts[1:], strict=False)
    ]
    runner = runner if sampled else Runner(runner.jobs)  # a small table is not worth sending away
    return runner.spread(_fetch, (list(coders), categories), tasks, MOST_BLOCKS_AT_ONCE)


def _fetch(names: tuple[list[str], list[str]], task: tuple[Piece, list[Array]]) -> Fetched:
    (columns, categories), (piece, parts) = names, task
    block = piece.read(columns)
    labels = {name: pc.unique(used_labels(block[name])[: MOST_LEVELS + 100]) for name in categories}
    return Fetched([block.take(from_numpy(rows)) for rows in parts], labels)
