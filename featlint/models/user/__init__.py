"""The user's model: built from the config or loaded, then refitted on folds."""

from __future__ import annotations

from itertools import compress
from typing import Any

import numpy as np

from featlint.config.schema import Config
from featlint.core.text import listed
from featlint.data.dataset import Dataset
from featlint.models import safety
from featlint.models.base import Fitted, Learner
from featlint.models.reference import Reference
from featlint.models.user import build, estimators, files
from featlint.models.user.guard import Blame, contained
from featlint.models.user.refit import Refit
from featlint.models.user.trained import Unaligned, align


def learner(
    config: Config, dataset: Dataset, *, estimator: Any = None, trust_code: bool = False
) -> Learner:
    """A learner for `estimator`, or else for the config's model. The estimator is left as it is."""
    blame = Blame.of(config)
    if estimator is None:
        if config.settings.model is None:
            return Reference(dataset)
        safety.check(config, trust_code)
        source = files.load if config.settings.model.path else build.build
        with contained():
            estimator = source(config, safety.trusted(trust_code))
    with contained(), blame.catching("The model could not be used"):
        model = estimators.unwrapped(estimator)
        estimators.check_task(model, dataset.target, blame)
        features = config.settings.features
        if not estimators.is_fitted(model):
            return Refit(estimators.template(model, blame), dataset, features, blame)
        return _fitted(model, dataset, features, blame)


def _fitted(model: Any, dataset: Dataset, features: list[str] | None, blame: Blame) -> Learner:
    name, notes = estimators.name(model), list[str]()
    inputs = estimators.inputs(model, dataset.header)
    result: Learner
    if estimators.can_refit(model):
        result = Refit(estimators.template(model, blame), dataset, inputs or features, blame)
    else:
        result = Reference(dataset)
        notes.append(
            f"The fitted {name} cannot be trained again from what was saved, so the reference "
            "model stands in for it on the folds."
        )
    result.inputs = inputs
    try:
        result.trained = align(model, dataset, inputs, features, blame, notes)
    except Unaligned as reason:
        notes.append(f"The fitted {name} was not scored: {reason}")
    if result.trained and features and inputs:
        _require_listed(result.trained, dataset, set(inputs) - set(features), blame)
    result.notes += notes
    return result


def _require_listed(trained: Fitted, dataset: Dataset, unlisted: set[str], blame: Blame) -> None:
    """Taking a leak off the list does not take it out of a model that was fitted on it."""
    places = [j for j, column in enumerate(dataset.columns) if column.name in unlisted]
    if not places:
        return
    rows = dataset.train.take(np.arange(len(dataset.train))[:: len(dataset.train) // 1000 + 1])
    before, donors = trained.predict(rows), np.random.default_rng(0).permutation(len(rows))
    after = trained.shuffled(rows, [[j] for j in places], donors)
    moved = (each is not None and not np.allclose(each, before) for each in after)
    if used := sorted(dataset.columns[j].name for j in compress(places, moved)):
        raise blame.error(
            f"The fitted model uses {listed(used)}, which `features` leaves out. Train it again on "
            "the list, or give its `class` and `params` instead."
        )
