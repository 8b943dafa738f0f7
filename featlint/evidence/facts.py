"""What rules can know from the data and from a lock alike. It imports no numeric library."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from featlint.config.schema import Config
from featlint.core.verdicts import MEASURES, TWINS, Dominant, Holdout, Leak, Measure, Pair, Quirk
from featlint.data.roles import matches


@dataclass(frozen=True)
class Family:
    """Features joined by twin pairs."""

    members: list[str]  # the best predictor first
    pairs: list[Pair]  # the closest first

    @cached_property
    def keep(self) -> list[str]:
        """Association is not transitive: a member stays unless a better one stands in for it."""
        keep: list[str] = []
        twins: dict[str, set[str]] = {name: set() for name in self.members}
        for a, b in (pair.features for pair in self.pairs):
            twins[a].add(b)
            twins[b].add(a)
        for name in self.members:
            if twins[name].isdisjoint(keep):
                keep.append(name)
        return keep

    @property
    def drop(self) -> list[str]:
        return [name for name in self.members if name not in self.keep]


class Facts(ABC):
    config: Config

    @property
    @abstractmethod
    def columns(self) -> list[str]: ...

    @property
    @abstractmethod
    def used(self) -> list[str]: ...

    @property
    @abstractmethod
    def leaks(self) -> list[Leak]: ...

    @property
    @abstractmethod
    def dominant(self) -> list[Dominant]: ...

    @property
    @abstractmethod
    def quirks(self) -> list[Quirk]: ...

    @property
    @abstractmethod
    def holdout(self) -> Holdout: ...

    @abstractmethod
    def pairs(self, threshold: float, measures: Sequence[Measure] = MEASURES) -> list[Pair]: ...

    @abstractmethod
    def strength(self, name: str) -> float:
        """How well a member of a pair predicts alone."""

    def uses(self, names: Iterable[str]) -> bool:
        return self._used.issuperset(names)

    @cached_property
    def aside(self) -> set[str]:
        """The columns to judge importance without, and never to advise restoring."""
        settings = self.config.settings
        current = [w for w in settings.waivers if w.rule == "likely-leak" and not w.expired]
        accepted = {name for waiver in current for name in waiver.features or self.used}
        found = {name for name in self.columns if matches(name, settings.unavailable)}
        declared = set(found)
        for leak in self.leaks:
            # Where one member is known to come late, the others are innocent.
            open_ = declared.isdisjoint(leak.features) and not accepted.issuperset(leak.features)
            if leak.certain and open_:
                # Half of a joint leak is harmless while the other half stays out.
                found.update(set(leak.features) - self._used or leak.features)
        return found

    @cached_property
    def clean(self) -> list[str]:
        """The features in use that are not set aside."""
        return [name for name in self.used if name not in self.aside]

    def families(
        self, threshold: float = TWINS, measures: Sequence[Measure] = MEASURES
    ) -> list[Family]:
        key = threshold, tuple(measures)
        if key not in self._families:
            self._families[key] = self.families_of(self.clean, self.pairs(*key))
        return self._families[key]

    @cached_property
    def _families(self) -> dict[tuple[float, tuple[Measure, ...]], list[Family]]:
        return {}

    def families_of(self, names: Iterable[str], pairs: Iterable[Pair]) -> list[Family]:
        among, strongest = set(names), {}
        for pair in sorted(pairs, key=lambda each: abs(each.value)):
            if among.issuperset(pair.features):
                strongest[pair.features] = pair
        links: dict[str, list[Pair]] = {}
        for pair in strongest.values():
            for name in pair.features:
                links.setdefault(name, []).append(pair)
        place = {name: i for i, name in enumerate(self.columns)}
        ranked = sorted(links, key=lambda name: (-self.strength(name), place[name]))
        return list(_connected({name: links[name] for name in ranked}))

    @cached_property
    def _used(self) -> set[str]:
        return set(self.used)


def _connected(links: dict[str, list[Pair]]) -> Iterable[Family]:
    rank, seen = {name: i for i, name in enumerate(links)}, set()
    for first in links:
        if first in seen:
            continue
        members = [first]
        seen.add(first)
        for name in members:
            fresh = {other for pair in links[name] for other in pair.features} - seen
            members += fresh
            seen |= fresh
        members.sort(key=rank.__getitem__)
        pairs = dict.fromkeys(pair for name in members for pair in links[name])
        yield Family(members, sorted(pairs, key=lambda pair: -abs(pair.value)))
