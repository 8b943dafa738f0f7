"""From a config to a Dataset: open, scan, split, sample, and code."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.result import DataSummary
from featlint.core.runner import Runner
from featlint.core.text import listed
from featlint.data import matrix, sample, source, split
from featlint.data.cells import Coder, storage
from featlint.data.dataset import Column, Dataset, Partition, Rows
from featlint.data.decide import Decider
from featlint.data.guesses import Guesses
from featlint.data.outline import Outline, outline
from featlint.data.partition import Slice, Whole
from featlint.data.readers import frames, read_file, unnamed
from featlint.data.readers.table import Table
from featlint.data.roles import candidates, check_names, roles
from featlint.data.sample import Sample
from featlint.data.scan import Scan, fetch, scan, with_levels


def load(
    config: Config, frame: Any = None, *, keep_frame: bool = False, runner: Runner | None = None
) -> Dataset:
    """Read `frame`, or else the config's files. `keep_frame` fills in `Rows.frame`."""
    settings, runner, guesses = config.settings, runner or Runner(), Guesses()
    split.needed(config)
    if frame is None:
        data = [read_file(file, settings) for file in source.data_files(config)]
    else:
        data = [frames.read(frame, settings)]
    tables = [*data, *(read_file(file, settings) for file in source.held_out_files(config))]
    header = _header(tables, config, guesses)
    names, unusable = _columns(tables, header, config)

    found = scan(tables, names, settings, runner)
    if not found.table_ends[len(data) - 1]:
        raise InputError(f"`{data[0].shown}` has a header but no rows.", config.where("data"))
    for repair, line in (each for table in tables for each in sorted(table.mended.items())):
        guesses.say(repair.format(line))
    decider = Decider(found.surveys, config, data[0].separator, guesses)
    from_test_file = np.zeros(found.starts[-1], bool)
    from_test_file[found.table_ends[len(data) - 1] :] = True
    cells = {name: _role(name, found, decider, config, guesses) for name in list(found.roles)}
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
    if keep_frame:
        train, test = (
            replace(r, frame=matrix.as_frame(r.x, columns, header)) for r in (train, test)
        )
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


def _header(tables: Sequence[Table], config: Config, guesses: Guesses) -> list[str]:
    """The first table's names, less a saved index that the config does not name."""
    settings, first = config.settings, tables[0]
    for table in tables:
        for sentence in table.guesses:
            guesses.say(sentence)
    if not first.types:
        raise InputError(f"`{first.shown}` is empty.", config.where("data"))
    check_names(list(first.types), config)
    left_out = set(unnamed(first)) - {*roles(settings).values(), *(settings.features or ())}
    for name in left_out:
        guesses.about(name, "Left out {}, as an index or a column with no name.")
    return [name for name in first.types if name not in left_out]


def _columns(
    tables: Sequence[Table], header: Sequence[str], config: Config
) -> tuple[list[str], dict[str, str]]:
    """The columns to measure, and those that cannot be, with the reason."""
    settings = config.settings
    wanted = dict.fromkeys([*candidates(header, settings), *(settings.features or ())])
    unusable = {}
    for table in tables:
        needed = dict.fromkeys([*roles(settings).values(), *wanted])
        if absent := [name for name in needed if name not in table.types]:
            message = f"`{table.shown}` lacks {listed(absent)}, which `{tables[0].shown}` has."
            raise InputError(message, config.where("data"))
        for name in needed:
            if storage(table.types[name]) == "other":
                unusable[name] = "It holds lists, records or bytes, not numbers, dates or text."
    for key, name in roles(settings).items():
        if name in unusable:
            raise InputError(
                f"`{name}` cannot be the {key[0]}. {unusable[name]}", config.where(*key)
            )
    names = [name for name in wanted if name not in unusable]
    if not names:
        raise InputError(
            "The data has no usable column that could be a feature.", config.where("data")
        )
    return names, unusable


def _role(
    name: str, found: Scan, decider: Decider, config: Config, guesses: Guesses
) -> split.Cells:
    """A role column over all rows. Groups are labels, since a long number loses digits as a float."""
    settings, arrays = config.settings, found.roles.pop(name)
    labelled = name in (settings.group, settings.split.column) and name not in (
        settings.time,
        settings.target,
    )
    coder = Coder("category", missing=settings.read.missing) if labelled else decider.coder(name)
    if coder.kind != "category":
        coder = coder.fitted([array[:10_000] for array in arrays[:10]])
        return split.Cells(np.concatenate([coder(array) for array in arrays]))
    coder = with_levels(coder, arrays, [], guesses)
    return split.Cells(np.concatenate([coder(array) for array in arrays]), coder.levels)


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
