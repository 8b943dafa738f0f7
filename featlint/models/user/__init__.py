"""The user's model: built from the config or loaded, then refitted on folds."""

from dataclasses import dataclass, field
from typing import Any

from featlint.config.schema import Config
from featlint.core.text import listed
from featlint.data.dataset import Dataset
from featlint.models import safety
from featlint.models.base import Fitted, Response
from featlint.models.user import build, estimators, files, trained
from featlint.models.user.errors import Origin, contained
from featlint.models.user.refit import Refit
from featlint.models.user.template import can_refit, template


@dataclass(frozen=True)
class UserModel:
    refit: Refit | None = None  # None if it cannot be trained again
    # A model that the user had already fitted, and the columns it was fitted on. It may have seen
    # any training row, so it is scored on test rows only.
    trained: Fitted | None = None
    inputs: list[str] | None = None
    notes: list[str] = field(default_factory=list)


def user_model(
    config: Config, dataset: Dataset, response: Response, estimator: Any, trust_code: bool
) -> UserModel:
    """From `estimator`, which is left as it is, or else from the config."""
    origin, features, signature = Origin.of(config), config.settings.features, None
    if estimator is None:
        assert config.settings.model
        safety.check(config, trust_code)
        with contained():
            if config.settings.model.path:
                estimator, signature = files.load(config, safety.trusted(trust_code))
            else:
                estimator = build.build(config, safety.trusted(trust_code))
    with contained(), origin.catching("The model could not be used"):
        model = estimators.unwrapped(estimator, dataset.task)
        estimators.check_task(model, dataset.task, origin)
        notes: list[str] = []
        fitted = inputs = refit = None
        if estimators.is_fitted(model):
            inputs = trained.inputs(model, dataset.header)
            if inputs is None and signature:
                inputs = features = _ordered(signature, features, origin)
                notes.append("The feature list is that of the model's signature, in its order.")
            fitted = trained.align(model, dataset, features, response, origin, notes)
        if can_refit(model):
            unfitted = template(model, dataset.task, notes)
            declared = bool(config.settings.categorical)
            refit = Refit(unfitted, dataset, inputs or features, declared, response, origin)
            notes += refit.notes()
        else:
            notes.append(
                f"The fitted {estimators.name(model)} cannot be trained again from what was "
                "saved, so the reference model stands in for it on the folds."
            )
    return UserModel(refit, fitted, inputs, notes)


def _ordered(signature: list[str], features: list[str] | None, origin: Origin) -> list[str]:
    """For a model that names no columns itself, and so takes them by position."""
    if unlisted := [name for name in signature if name not in (features or signature)]:
        raise origin.error(
            f"The model's signature has {listed(unlisted)}, which `features` leaves out. Train it "
            "again on the list, or give its `class` and `params` instead."
        )
    return signature
