"""The part of a config that a reviewer signs for."""

from msgspec.structs import asdict

from featlint.config.schema import Settings
from featlint.core.result import Declared


def declared(settings: Settings) -> Declared:
    steps = [asdict(step).items() for step in settings.selection]
    found = Declared(
        unavailable=settings.unavailable,
        exclude=settings.exclude,
        selection=[{key: value for key, value in step if value is not None} for step in steps],
        code=settings.code,
    )
    if model := settings.model:
        params = ", ".join(f"{name}={value!r}" for name, value in model.params.items())
        found.model = model.path or f"{model.class_ or model.factory}({params})"
    return found
