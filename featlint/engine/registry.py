"""Finds the rules: featlint's own, and those that other packages offer through an entry point."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any, Literal, cast

import featlint.rules
from featlint.config.load import section
from featlint.config.schema import Config
from featlint.core.errors import InputError, suggestion
from featlint.core.findings import Location
from featlint.rules import Rule

Level = Literal["error", "warning", "info", "off"]


@cache
def rules() -> dict[str, Rule]:
    from importlib.metadata import entry_points  # slow, and a cached result has no need of it

    own = (each.name for each in pkgutil.iter_modules(featlint.rules.__path__))
    found = [import_module(f"featlint.rules.{name}").check for name in own if name[0] != "_"]
    for point in entry_points(group="featlint.rules"):
        try:
            found.append(point.load())
        except Exception as error:
            raise InputError(f"The rule plugin `{point.value}` did not load: {error}") from error
        if not isinstance(found[-1], Rule) or found[-1].name in (r.name for r in found[:-1]):
            raise InputError(f"The plugin `{point.value}` is not a rule with a name of its own.")
    return {rule.name: rule for rule in sorted(found, key=lambda rule: rule.name)}


def has_plugins() -> bool:
    return any(not r.check.__module__.startswith("featlint.rules.") for r in rules().values())


def require(name: str, location: Location | None = None) -> None:
    if name not in rules():
        hint = suggestion(name, rules()) or " `featlint rule` lists them."
        raise InputError(f"There is no rule `{name}`.{hint}", location)


def configured(config: Config) -> dict[str, tuple[Level | None, Any]]:
    """Each rule's severity, if the config sets one or turns it off, and its checked options."""
    settings, level = config.settings, cast(Any, Level)
    found: dict[str, tuple[Level | None, Any]] = {}
    for name in settings.rules:
        require(name, config.where("rules", name))
    for at, waiver in enumerate(settings.waivers):
        require(waiver.rule, config.where("waivers", at, "rule"))
    for name, rule in rules().items():
        values = dict(settings.rules.get(name, {}))
        key = ("rules", name, "severity")
        severity = (
            section(config, key, values.pop("severity"), level) if "severity" in values else None
        )
        found[name] = severity, section(config, key[:2], values, rule.options)
    return found
