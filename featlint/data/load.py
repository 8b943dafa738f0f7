"""From sources to a Dataset: scan, split, sample, and code."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np

from featlint.config import durations
from featlint.config.roles import candidates, named_columns, roles
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.result import DataSummary
from featlint.core.runner import Runner
from featlint.data import matrix, sample, split
from featlint.data.dataset import Dataset, Rows
from featlint.data.guesses import Guesses
from featlint.data.header import other_columns, read_header, usable_columns
from featlint.data.mismatches import check_test_types, count_unseen_labels
from featlint.data.others import Untyped
from featlint.data.outline import outline, role_cells
from featlint.data.scan import Scanned, scan
from featlint.data.stored import as_stored, with_numbers
from featlint.data.target import with_labels
from featlint.data.values.decide import Decider
from featlint.sources import Source
from featlint.sources.table import respelt
from featlint.stats.arrays import subsample

UNLABELLED_ROWS = 5000


def load(
    config: Config, sources: Sequence[Source], runner: Runner, stored: bool = False
) -> Dataset:
    """With `stored`, the rows are also kept as they are stored, for the user's model."""
    settings, guesses = config.settings, Guesses()
    named = [name for _, name in named_columns(settings)]
    named += [name for waiver in settings.waivers for name in waiver.features]
    data = [respelt(table, named) for table in sources[0].tables()]
    held_out = [respelt(t, data[0].schema) for source in sources[1:] for t in source.tables()]
    tables = [*data, *held_out]
    header = read_header(data[0], config, guesses)
    names, unusable = usable_columns(tables, header, config)

    found = scan(tables, names, settings, runner)
    sizes = list(chain(*found.sizes))
    edge = sum(map(len, found.sizes[: sum(len(table.parts) for table in data)]))
    if not (data_rows := sum(sizes[:edge])):
        raise InputError(f"`{data[0].shown}` has a header but no rows.", config.where("data"))
    if held_out:
        if not sum(sizes[edge:]):
            message = f"`{held_out[0].shown}` has a header but no rows."
            raise InputError(message, config.where("split", "test"))
        check_test_types(found.by_batch[:edge], found.by_batch[edge:], config)
    guesses.say(*(sentence for table in tables for sentence in table.sentences()))
    decider = Decider(found.surveys, config, data[0].separator, guesses)
    cells = role_cells(found.roles, decider, data[0].pandas is not None, data_rows)
    found.roles.clear()
    is_date = settings.time is not None and decider.coder(settings.time).kind == "date"
    horizon, gap = (durations.length(config, k, is_date) for k in (("horizon",), ("split", "gap")))
    every, task, groups = outline(cells, data_rows, config, guesses, gap)
    unlabelled = np.flatnonzero(np.isnan(cells["target"].values))
    unlabelled = unlabelled[subsample(len(unlabelled), UNLABELLED_ROWS)]
    del cells

    sides = [np.flatnonzero(every.side == side) for side in (split.TRAIN, split.TEST)]
    totals, seed = list(map(len, sides)), settings.split.seed
    samples = sample.of_sides(
        sides, len(names), seed, every.y if task.classes else None, every.group
    )
    del sides
    positions = np.concatenate([drawn.rows for drawn in samples])
    every.sampled[positions] = every.sampled[unlabelled] = True
    is_sample = [len(drawn.rows) for drawn in samples] != totals

    edges = pairwise(accumulate(sizes, initial=0))
    outlines = [[every[slice(*next(edges))] for _ in part] for part in found.sizes]
    parts = list(zip((part for table in tables for part in table.parts), outlines, strict=True))
    scanned = Scanned(parts, {name: decider.coder(name) for name in names})
    # A small table is not worth sending to a cluster.
    others = other_columns(tables, header, names, config)
    batches = scanned.fetch(
        [settings.target, *others], runner if is_sample else Runner(runner.jobs)
    )
    coders, columns, matrices = matrix.build(batches, scanned.coders, bool(held_out), guesses)

    def rows(side: int) -> Rows:
        drawn, table = samples[side], held_out[0] if side and held_out else data[0]
        taken = drawn.weighted(every[drawn.rows].rows(matrices[side]))
        taken = replace(taken, position=drawn.rows)
        if not stored:
            return taken
        own = [batch.sides[side] for batch in batches if len(batch.sides[side])]
        own = [each.select([*names, settings.target]) for each in own or [batches[0].sides[side]]]
        frame = as_stored(table, own, drawn.rows)
        if table.pandas is None:
            numbers = zip(columns, taken.x.T, strict=True)
            frame = with_numbers(frame, {c: x for c, x in numbers if c.kind == "number"})
        return replace(taken, stored=frame)

    def cells_of(sides: Sequence[int], names: Sequence[str]) -> Untyped:
        own = [batch.sides[side].select(names) for side in sides for batch in batches]
        return Untyped([each for each in own if len(each)], config, data[0].separator)

    train, test = rows(0), rows(1)
    count_unseen_labels(columns, train, test, config, guesses)
    summary = DataSummary(
        source=sources[0].shown,
        target=task.target,
        task=task.kind,
        positive=task.classes[1] if task.kind == "binary" else None,
        rows=sum(totals),
        train_rows=totals[0],
        test_rows=totals[1],
        candidates=len(candidates(names, settings)),
        split=split.describe(config),
        sampling=sample.describe(samples, totals, seed),
        guesses=guesses.sentences(),
        unusable=unusable,
    )
    return Dataset(
        columns,
        with_labels(task, train),
        train,
        test,
        summary,
        header,
        full=Scanned(parts, coders) if is_sample else None,
        sampling_weights=samples[0].weights,
        groups=groups,
        hidden=matrix.hidden_spellings(batches, columns, train.x, data[0].pandas is not None),
        spelling=data[0].spelling,
        roles=roles(settings),
        # Serving rows that are spelt as the test file is would still be new to the model.
        coders={name: replace(coder, aliases=None) for name, coder in coders.items()},
        others=cells_of([0, 1], others),
        positions=positions,
        unlabelled=cells_of([2], names),
        time_is_date=is_date,
        horizon=horizon,
        gap=max(gap, horizon),
        given_split=settings.split.method in ("column", "files"),
    )
