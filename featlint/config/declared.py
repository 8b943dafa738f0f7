"""What a config declares: for a reviewer to sign, and as it bears on the facts."""

from collections.abc import Iterable
from datetime import date
from itertools import chain, product

from msgspec.structs import asdict, replace

from featlint.config.roles import candidates, is_glob, matches
from featlint.config.schema import Settings, Waiver
from featlint.core.facts import Facts
from featlint.core.result import Declared, Statement

HOW, WHO = "HOW YOU KNOW", "WHO"  # what a printed statement leaves for a person to fill in
LEAK_RULES = ("likely-leak", "dominant-feature")


def declared(settings: Settings) -> Declared:
    steps = [asdict(step).items() for step in settings.selection]
    stated: dict[tuple[str, str], list[str]] = {}
    for each in settings.available:
        stated.setdefault((each.reason, each.by), []).extend(each.features)
    found = Declared(
        moment=settings.moment,
        available=[Statement(names, *words) for words, names in stated.items()],
        serving=settings.serving.data if settings.serving else None,
        horizon=settings.horizon,
        unavailable=settings.unavailable,
        exclude=settings.exclude,
        keep=settings.keep,
        protected=settings.protected,
        selection=[{key: value for key, value in step if value is not None} for step in steps],
        code=settings.code,
    )
    if build := settings.build:
        found.build = build.function or build.sql or build.command
    if model := settings.model:
        params = ", ".join(f"{name}={value!r}" for name, value in model.params.items())
        found.model = model.path or f"{model.class_ or model.factory}({params})"
    return found


def when(settings: Settings) -> str:
    """To follow "known"."""
    moment = (settings.moment or "").strip().rstrip(".")
    return f"at the moment of prediction ({moment})" if moment else "when the prediction is made"


def statements(settings: Settings) -> list[Waiver]:
    """The waivers in force. An exact name under `available` answers the leak rules as one does."""
    found = [waiver for waiver in settings.waivers if not waiver.expired]
    for each, rule in product(settings.available, LEAK_RULES):
        if names := [name for name in each.features if not is_glob(name)]:
            found.append(
                Waiver(rule=rule, features=names, reason=each.reason, by=each.by, expires=date.max)
            )
    return found


def answered(settings: Settings, rule: str, asked: Iterable[str]) -> set[str]:
    """Those of the names that a statement covers for this rule."""
    own = [waiver.features for waiver in statements(settings) if waiver.rule == rule]
    return set(asked) if [] in own else set(asked).intersection(chain(*own))


def applied(facts: Facts, settings: Settings) -> Facts:
    """The facts with `used`, `excluded` and `doubted`. Features that they lack are left out."""
    wanted = set(settings.features or facts.chosen or candidates(facts.columns, settings))
    used = [name for name in facts.columns if name in wanted]
    accepted = answered(settings, "likely-leak", facts.columns)
    late = {name for name in facts.columns if matches(name, settings.unavailable)}
    excluded = set(late)
    for leak in (leak for leak in facts.leaks if leak.certain):
        # Where one member is known to come late, the others are innocent.
        if late.isdisjoint(leak.features) and not accepted.issuperset(leak.features):
            # Half of a joint leak is harmless while the other half stays out.
            excluded.update(set(leak.features) - wanted or leak.features)
    for proof in facts.replay.leaks if facts.replay else ():
        excluded |= {proof.feature} - answered(settings, proof.rule, [proof.feature])
    facts = replace(facts, used=used, excluded=frozenset(excluded))
    asked = {name for each in facts.dominant for name in each.features}
    for leak in facts.questions:
        asked.update(leak.features if excluded.isdisjoint(leak.features) else ())
    asked -= excluded | answered(settings, "dominant-feature", asked)
    return replace(facts, doubted=frozenset(asked))


def confirmed(facts: Facts, settings: Settings) -> dict[str, str]:
    """The columns that someone says are known in time, each with who says so."""
    named = {name for leak in facts.leaks for name in leak.features}
    named.update(name for block in facts.dominant for name in block.features)
    found: dict[str, str] = {}
    for waiver in statements(settings):
        if waiver.rule in LEAK_RULES:  # one that names no feature speaks only of those in question
            found |= dict.fromkeys(waiver.features or named, waiver.by)
        elif waiver.rule == "unconfirmed-timing":
            found |= dict.fromkeys(waiver.features, waiver.by)
    for each in settings.available:
        found |= {name: each.by for name in facts.columns if matches(name, each.features)}
    return {name: by for name, by in found.items() if name not in facts.excluded}
