"""Replays the selection that a config declares."""

import numpy as np

from featlint import selection
from featlint.config.schema import Config, SelectionStep
from featlint.core.errors import InputError
from featlint.core.facts import TWINS
from featlint.data.dataset import Rows
from featlint.measurements import association
from featlint.measurements.study import Study
from featlint.selection import choice

DEFAULTS = {"correlation": 0.1, "mutual_information": 0.0, "pairwise_correlation": TWINS}


def replay(study: Study, config: Config, columns: list[int]) -> list[int]:
    """The columns that the declared steps keep."""
    for at, step in enumerate(config.settings.selection):
        if step.method == "manual":
            message = "A `manual` step cannot be replayed. List its result under `features`."
            raise InputError(message, config.where("selection", at))
        columns = _apply(_fitted_on(study, step), step, columns)
    return columns


def _fitted_on(study: Study, step: SelectionStep) -> Study:
    train, test = study.dataset.train, study.dataset.test
    if step.fitted_on == "train" or not len(test):
        return study
    parts = [test] if step.fitted_on == "test" else [train, test]
    x = np.asfortranarray(np.concatenate([part.x for part in parts]))
    weights = [np.ones(len(part)) if part.weight is None else part.weight for part in parts]
    rows = Rows(x, np.concatenate([part.y for part in parts]), np.concatenate(weights))
    return study.on(rows)


def _apply(study: Study, step: SelectionStep, columns: list[int]) -> list[int]:
    if step.method not in DEFAULTS:
        varying = sorted(set(columns).intersection(study.varying))
        request = choice.Request(study, varying, step.threshold, step.top_k)
        return choice.kept(selection.run(step.method, request))
    threshold = DEFAULTS[step.method] if step.threshold is None else step.threshold
    if step.method == "pairwise_correlation":
        return _first_of_each_pair(study, columns, threshold)
    seen = study.relevance
    by_r = step.method == "correlation"
    scores = {j: abs(seen[j].pearson) if by_r else seen[j].information for j in columns}
    least = -1 if step.top_k and step.threshold is None else threshold
    passing = sorted((j for j in columns if scores[j] > least), key=lambda j: -scores[j])
    return sorted(passing[: step.top_k])


def _first_of_each_pair(study: Study, columns: list[int], threshold: float) -> list[int]:
    """The usual recipe, in which the file's column order picks the survivor."""
    order = {name: i for i, name in enumerate(study.dataset.header)}
    numbers = sorted(
        (j for j in columns if study.columns[j].ordered and study.columns[j].distinct > 1),
        key=lambda j: order[study.names[j]],
    )
    r = association.matrix([study.columns[j] for j in numbers], pearson=True)
    later = np.triu(np.abs(r) > threshold, 1).any(axis=0)
    return sorted(set(columns) - set(np.array(numbers, int)[later].tolist()))
