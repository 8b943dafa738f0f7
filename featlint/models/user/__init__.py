"""The user's model: built from the config or loaded, then refitted on folds."""

from __future__ import annotations

from typing import Any

from featlint.config.schema import Config
from featlint.data.dataset import Dataset
from featlint.models import safety
from featlint.models.base import Learner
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
    result.notes += notes
    return result
