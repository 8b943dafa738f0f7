"""From a config to a Dataset: open, scan, split, sample, and code."""

from dataclasses import replace
from typing import Any

import numpy as np

from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.result import DataSummary
from featlint.core.runner import Runner
from featlint.data import matrix, sample, source, split
from featlint.data.dataset import Column, Dataset, Partition, Rows
from featlint.data.guesses import Guesses
from featlint.data.header import read_header, usable_columns
from featlint.data.outline import Outline, outline, role_cells
from featlint.data.partition import Slice, Whole
from featlint.data.readers import frames, read_file
from featlint.data.readers.table import Table
from featlint.data.roles import candidates, roles
from featlint.data.sample import Sample
from featlint.data.scan import fetch, scan
from featlint.data.values.cells import Coder
from featlint.data.values.decide import Decider
from featlint.data.values.survey import check_marks


def load(config: Config, frame: Any = None, *, runner: Runner | None = None) -> Dataset:
    """Read `frame`, or else the config's files."""
    settings, runner, guesses = config.settings, runner or Runner(), Guesses()
    check_marks(config)
    data, held_out = _open(config, frame)
    tables = [*data, *held_out]
    header = read_header(data[0], config, guesses)
    names, unusable = usable_columns(tables, header, config)

    found = scan(tables, names, settings, runner)
    if not found.table_ends[len(data) - 1]:
        raise InputError(f"`{data[0].shown}` has a header but no rows.", config.where("data"))
    guesses.say(*(sentence for table in tables for sentence in table.sentences()))
    decider = Decider(found.surveys, config, data[0].separator, guesses)
    from_test_file = np.zeros(found.starts[-1], bool)
    from_test_file[found.table_ends[len(data) - 1] :] = True
    cells = {
        role: role_cells(role, found.roles[name], decider, guesses)
        for role, name in roles(settings).items()
    }
    found.roles.clear()
    every, target, groups = outline(cells, from_test_file, config, guesses)
    del cells

    totals = [int(np.count_nonzero(every.side == side)) for side in (split.TRAIN, split.TEST)]
    samples = _samples(every, len(names), settings.split.seed, target.task != "regression")
    sizes = [len(each.rows) for each in samples]
    coders = {name: decider.coder(name) for name in names}
    blocks = fetch(found, coders, [each.rows for each in samples], sizes != totals, runner)
    coders, *matrices = matrix.build(blocks, coders, sizes, guesses)
    columns = [_column(name, coder) for name, coder in coders.items()]
    train, test = (_rows(every, each, x) for each, x in zip(samples, matrices, strict=True))

    partitions: list[Partition] = [Whole(train, test)]
    if sizes != totals:
        spans = zip(found.pieces, found.starts, found.starts[1:], strict=False)
        partitions = [Slice(piece, every[start:end], coders) for piece, start, end in spans]
    summary = DataSummary(
        source=settings.data if frame is None else frames.SHOWN,
        target=target.name,
        task=target.task,
        positive=target.classes[1] if target.task == "binary" else None,
        rows=sum(totals),
        train_rows=totals[0],
        test_rows=totals[1],
        candidates=len(candidates(names, settings)),
        split=split.describe(config),
        sampling=sample.describe(samples, totals, settings.split.seed),
        guesses=guesses.sentences(),
        unusable=unusable,
    )
    dated = settings.time is not None and decider.coder(settings.time).kind == "date"
    return Dataset(columns, target, train, test, partitions, summary, header, groups, dated)


def _open(config: Config, frame: Any) -> tuple[list[Table], list[Table]]:
    """The data's tables, and those of a separate test file."""
    settings = config.settings
    if frame is None:
        data = [read_file(file, settings) for file in source.data_files(config)]
    else:
        data = [frames.read(frame, settings)]
    return data, [read_file(file, settings) for file in source.held_out_files(config)]


def _samples(every: Outline, columns: int, seed: int, classified: bool) -> list[Sample]:
    """The test sample ignores the target, so that nothing but a score can depend on it."""
    train, test = (np.flatnonzero(every.side == side) for side in (split.TRAIN, split.TEST))
    classes = every.y if classified else None
    return [
        sample.draw(train, sample.limit(sample.TRAIN_ROWS, columns), seed, classes, every.group),
        sample.draw(test, sample.limit(sample.TEST_ROWS, columns), seed, None, every.group),
    ]


def _rows(every: Outline, drawn: Sample, x: np.ndarray) -> Rows:
    rows = every[drawn.rows].rows(x)
    if drawn.weight is None:
        return rows
    return replace(rows, weight=drawn.weight * (1 if rows.weight is None else rows.weight))


def _column(name: str, coder: Coder) -> Column:
    return Column(name, coder.kind, () if coder.levels is None else tuple(coder.levels.to_pylist()))
