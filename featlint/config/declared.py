"""What a config declares: for a reviewer to sign, and as it bears on the facts."""

from msgspec.structs import asdict, replace

from featlint.config.roles import candidates, matches
from featlint.config.schema import Settings
from featlint.core.facts import Facts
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


def applied(facts: Facts, settings: Settings) -> Facts:
    """The facts with `used` and `excluded` filled in. Features that they lack are left out."""
    wanted = set(settings.features or facts.chosen or candidates(facts.columns, settings))
    used = [name for name in facts.columns if name in wanted]
    current = [w for w in settings.waivers if w.rule == "likely-leak" and not w.expired]
    accepted = {name for waiver in current for name in waiver.features or used}
    late = {name for name in facts.columns if matches(name, settings.unavailable)}
    excluded = set(late)
    for leak in facts.leaks:
        # Where one member is known to come late, the others are innocent.
        if (
            leak.certain
            and late.isdisjoint(leak.features)
            and not accepted.issuperset(leak.features)
        ):
            # Half of a joint leak is harmless while the other half stays out.
            excluded.update(set(leak.features) - wanted or leak.features)
    return replace(facts, used=used, excluded=frozenset(excluded))
