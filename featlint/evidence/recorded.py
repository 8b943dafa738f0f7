"""Facts read back from a lock."""

from collections.abc import Sequence

from featlint.config.schema import Config
from featlint.core.errors import NotRun
from featlint.core.verdicts import (
    MEASURES,
    RECORDED_FROM,
    Dominant,
    Holdout,
    Leak,
    Measure,
    Pair,
    Quirk,
    Verdicts,
)
from featlint.data.roles import candidates
from featlint.evidence.facts import Facts


class Recorded(Facts):
    """Features that the lock does not know are left out; the caller reports them as stale."""

    def __init__(self, config: Config, verdicts: Verdicts, same_split: bool = True) -> None:
        self.config, self._verdicts, self._same_split = config, verdicts, same_split

    @property
    def columns(self) -> list[str]:
        return self._verdicts.columns

    @property
    def used(self) -> list[str]:
        settings = self.config.settings
        wanted = set(settings.features or self._verdicts.used or candidates(self.columns, settings))
        return [name for name in self.columns if name in wanted]

    @property
    def leaks(self) -> list[Leak]:
        return self._verdicts.leaks

    @property
    def dominant(self) -> list[Dominant]:
        return self._verdicts.dominant

    @property
    def quirks(self) -> list[Quirk]:
        return self._verdicts.quirks

    @property
    def holdout(self) -> Holdout:
        if not self._same_split:
            raise NotRun("the lock was made for another split")
        return self._verdicts.holdout

    def pairs(self, threshold: float, measures: Sequence[Measure] = MEASURES) -> list[Pair]:
        if threshold < RECORDED_FROM:
            raise NotRun(f"the lock holds no pairs below {RECORDED_FROM}")
        return [
            p for p in self._verdicts.pairs if abs(p.value) > threshold and p.measure in measures
        ]

    def strength(self, name: str) -> float:
        return self._verdicts.strength[name]
