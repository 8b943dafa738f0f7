"""What an MLflow model's folder holds. featlint's own loaders read it, under the same rules."""

from pathlib import Path

from featlint.core.text import listed
from featlint.models import safety
from featlint.models.user.build import search_in
from featlint.models.user.errors import Origin
from featlint.sources import tracking

# The key under which each flavor names its file.
FLAVORS = {"sklearn": "pickled_model", "lightgbm": "data", "xgboost": "data", "catboost": "data"}
FORMATS = {**safety.FORMATS, ".xgb": "xgboost", ".cb": "catboost"}


def unpack(
    folder: Path, shown: str, origin: Origin, trusted: bool
) -> tuple[Path, str, list[str] | None]:
    """The estimator's file, the library that reads it, and the signature's columns."""
    with origin.catching(f"`{shown}` could not be read as an MLflow model"):
        model = tracking.library("mlflow.models").Model.load(str(folder.absolute()))
        if not (names := [name for name in FLAVORS if name in model.flavors]):
            has = listed(list(model.flavors)) or "none"
            raise ValueError(f"the flavors read are {listed(list(FLAVORS))}, and it has {has}")
        flavor, inputs = model.flavors[names[0]], model.get_input_schema()
        file = folder / flavor[FLAVORS[names[0]]]
        if trusted and flavor.get("code"):  # the modules that its pickle imports
            search_in(folder / flavor["code"])
        named = inputs and not inputs.is_tensor_spec() and inputs.has_input_names()
        columns = list(map(str, inputs.input_names())) if named else None
    return file, FORMATS.get(file.suffix.lower(), "joblib"), columns
