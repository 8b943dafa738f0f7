"""Writes a first config from what the readers find in a table."""

import os
from contextlib import suppress
from pathlib import Path

from featlint.code.discover import training_code
from featlint.config.addresses import redacted
from featlint.config.entries import quoted
from featlint.config.load import from_keys
from featlint.core import files
from featlint.core.errors import InputError, TooLittleData
from featlint.data.dataset import Dataset
from featlint.detectors.structure import Structure
from featlint.engine.options import RunOptions
from featlint.engine.run import measuring
from featlint.output.safe import visible

MOST_LISTED = 300  # a longer feature list would bury the rest of the file
TEMPLATE = """\
# Check the guesses below, then run `featlint check`.
{guesses}data: {data}
target: {target}
task: {task}
{positive}
# Which rows your training code holds out: random, group, time, column, files, cv or none.
{split}

# Columns that are not known when the prediction is made. * matches any text.
# `featlint review` asks about the columns that matter, and fills in this and `available`.
# moment: "when the application is submitted"
# unavailable: ["cancel_*"]

# The columns that the model uses. A list in another file: {{from: params.yaml, key: features}}
{features}
# How the list was chosen, and the training code, which featlint reads and never runs.
# selection: {{method: correlation, threshold: 0.1, fitted_on: train}}
{code}

# With `time`: how long a target takes to be known. `build` lets featlint replay your feature code.
# horizon: 30d

# Your model. Without one, a LightGBM reference model stands in.
# model: {{class: sklearn.ensemble.RandomForest{kind}, params: {{n_estimators: 200}}}}
"""
RANDOM = """\
# This line is a guess. Rows in time order, or several rows a customer, need one of the next two.
split: {{method: random, test_size: 0.2, seed: 0}}
# time: {time}  # with `method: time`
# group: "customer_id"  # with `method: group`; take it out of `features`"""
FOUND = """\
# A random split would flatter the model, since {why}. Split so in your code too.
split: {{method: {role}, test_size: 0.2}}
{role}: {column}"""
WHY = {"group": "the same entities would be on both sides", "time": "the target drifts"}


def init(data: Path | str, target: str, path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists. Edit it, or name another file with `--output`.")
    config = from_keys({"data": data, "target": target}, declared=False)
    structure = None
    with measuring(config, RunOptions(detail=False)) as evidence, suppress(TooLittleData):
        structure = evidence.structure
    if isinstance(data, Path) and (not data.is_absolute() or data.is_relative_to(Path.cwd())):
        data = Path(os.path.relpath(data, path.parent))
    code = training_code(path.parent, target)
    where = data.as_posix() if isinstance(data, Path) else redacted(data)
    files.write(path, _text(evidence.dataset, structure, where, code).encode())


def _text(dataset: Dataset, structure: Structure | None, data: str, code: list[str]) -> str:
    summary = dataset.summary
    kinds = {column.name: column.kind for column in dataset.columns}
    names = [name for name in dataset.header if name in kinds]
    time = next((name for name in names if kinds[name] == "date"), None)
    split = RANDOM.format(time=quoted(time or "date"))
    if structure and structure.kind in ("key", "date"):
        role, column = "group" if structure.kind == "key" else "time", structure.columns[0]
        split = FOUND.format(why=WHY[role], role=role, column=quoted(column))
        names, time = [name for name in names if name != column], None
    lines = [f"  - {quoted(name)}\n" for name in names if name != time]
    unusable = [f"`{name}` cannot be used: {why}" for name, why in summary.unusable.items()]
    if 0 < len(lines) <= MOST_LISTED:
        features = "features:\n" + "".join(lines)
        if time:
            features += f"  # - {quoted(time)}  # suggested as `time`; list it only if in use\n"
    else:
        features = "# features: [a, b]  # left out, so every candidate is in use\n"
    return TEMPLATE.format(
        guesses="".join(f"# {visible(line)}\n" for line in [*summary.guesses, *unusable]),
        data=quoted(data),
        target=quoted(summary.target),
        task=summary.task,
        positive="" if summary.positive is None else f"positive: {quoted(summary.positive)}\n",
        split=split,
        features=features,
        code=f"code: [{', '.join(map(quoted, code))}]" if code else "# code: [train.py]",
        kind="Regressor" if summary.task == "regression" else "Classifier",
    )
