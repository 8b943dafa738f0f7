"""Evidence measured from the data, each piece when it is first asked for. Rules speak in names."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from msgspec import structs

from featlint.config.schema import Config
from featlint.core.errors import InputError, NotApplicable, TooLittleData
from featlint.core.findings import Estimate
from featlint.core.result import Score
from featlint.core.runner import Later, Runner
from featlint.core.verdicts import (
    MEASURES,
    RECORDED_FROM,
    TWINS,
    Dominant,
    Holdout,
    Leak,
    Measure,
    Pair,
    Quirk,
    Verdicts,
)
from featlint.data.dataset import Dataset
from featlint.data.roles import candidates
from featlint.evidence import holdout, leaks
from featlint.evidence.columns import dependency, dominance, quirks, twins
from featlint.evidence.effects import importance, stability
from featlint.evidence.effects.importance import Importance
from featlint.evidence.facts import Facts, Family
from featlint.evidence.groundwork import folds, relevance
from featlint.evidence.groundwork.fits import Fits, Gain, as_score
from featlint.evidence.groundwork.metrics import metric
from featlint.evidence.groundwork.stats import discoveries, measured
from featlint.evidence.groundwork.study import Study
from featlint.evidence.holdout import Shift
from featlint.evidence.omissions import cuts, filters, lost
from featlint.evidence.omissions.cuts import Cuts
from featlint.models.base import Learner


class Evidence(Facts):
    def __init__(
        self,
        config: Config,
        dataset: Dataset,
        runner: Runner,
        learner: Learner | None = None,
        fingerprint: Later[str] | None = None,
    ) -> None:
        """With no `learner`, the reference model stands in for the user's."""
        self.config, self.dataset, self.learner = config, dataset, learner
        self.runner, self.fingerprint = runner, fingerprint or Later(str)
        try:
            scorer = metric(config.settings.metric, dataset.target.task, dataset.train.y)
        except ValueError as error:
            raise InputError(str(error), config.where("metric")) from None
        self._study = Study(dataset, config.settings.split, runner, scorer)
        self._strengths: dict[str, float] = {}
        self._cuts: dict[bool, Cuts] = {}
        self._groups: dict[frozenset[str], Importance] = {}

    @cached_property
    def study(self) -> Study:
        """The groundwork, once it is certain that there are rows enough to measure."""
        folds.require_enough(self.dataset)
        return self._study

    # The columns.

    @property
    def columns(self) -> list[str]:
        return self._study.names

    @cached_property
    def used(self) -> list[str]:
        settings = self.config.settings
        wanted = settings.features or (self.learner and self.learner.inputs)
        if not wanted:
            wanted = candidates(self.columns, settings)
            if settings.selection:
                kept = filters.replay(self.study, self.config, self.study.places(wanted))
                wanted = self.study.named(kept)
        return self._study.named(self._study.places(set(wanted).intersection(self.columns)))

    @cached_property
    def eligible(self) -> list[str]:
        """The clean features, and the candidates that could be added to them."""
        study = self.study
        suspects = {n for leak in self.leaks if not leak.certain for n in leak.features}
        leaking = study.places(self.aside)
        # A leak's twin would bring the leak back.
        copies = {k for j in leaking for k in study.association.partners(j, TWINS)}
        barred = self.aside.union(suspects, study.named(copies), (q.feature for q in self.quirks))
        barred -= set(self.clean)
        return [name for name in self.columns if name not in barred]

    # Facts that hold for any feature list.

    @cached_property
    def leaks(self) -> list[Leak]:
        return leaks.find(self.study)

    @cached_property
    def dominant(self) -> list[Dominant]:
        leaking = {name for leak in self.leaks if leak.certain for name in leak.features}
        # Half of a joint leak may be used alone, and then it is as suspect as any strong column.
        halves = {n for leak in self.leaks if len(leak.features) > 1 for n in leak.features}
        rest = self.places(set(self.columns) - leaking)
        return dominance.find(self.study, rest, self.places(halves & leaking))

    @cached_property
    def quirks(self) -> list[Quirk]:
        return quirks.find(self.study)

    @cached_property
    def holdout(self) -> Holdout:
        return holdout.facts(self._study)

    def pairs(self, threshold: float, measures: Sequence[Measure] = MEASURES) -> list[Pair]:
        return self.study.association.pairs(threshold, measures)

    def strength(self, name: str) -> float:
        if name not in self._strengths:
            column = self.study.columns[self.study.places([name])[0]]
            self._strengths[name] = round(relevance.strength(column, self.study.signal), 6)
        return self._strengths[name]

    def verdicts(self) -> Verdicts:
        with self.runner.alone():
            return self._verdicts()

    def _verdicts(self) -> Verdicts:
        settings, pairs = self.config.settings, self.pairs(RECORDED_FROM)
        chosen = not settings.features and self.used != candidates(self.columns, settings)
        return Verdicts(
            columns=self.columns,
            unusable=list(self.dataset.summary.unusable),
            used=self.used if chosen else None,
            leaks=[leak.without_values() for leak in self.leaks],
            dominant=self.dominant,
            pairs=[structs.replace(pair, value=round(pair.value, 4)) for pair in pairs],
            strength={name: self.strength(name) for pair in pairs for name in pair.features},
            quirks=self.quirks,
            holdout=structs.replace(self.holdout, timeline=None),
        )

    # Scores.

    @cached_property
    def fits(self) -> Fits:
        """The user's model on the folds, or else the reference model."""
        study = self.study
        if self.learner is None:
            return study.reference
        return Fits(self.learner.name, self.learner.fit, study.folds, study.metric, study.runner)

    @property
    def label(self) -> str:
        return self._study.metric.label

    def places(self, names: Iterable[str]) -> list[int]:
        """The positions of those that vary. Constants change no model, and would cost a refit."""
        study = self.study
        return [j for j in study.places(names) if study.columns[j].varies]

    def score(self, names: Sequence[str]) -> Score:
        return structs.replace(self.fits.score(self.places(names)), features=len(names))

    def gain(self, before: Iterable[str], after: Iterable[str]) -> Gain:
        return self.fits.gain(self.places(before), self.places(after))

    def restoring(self, names: Sequence[str]) -> Gain:
        """By the user's model; by the reference model if the user's cannot use them."""
        sets = self.places(self.clean), self.places([*self.clean, *names])
        gain = self.fits.gain(*sets)
        return gain if gain.real else self.study.reference.gain(*sets)

    def compare(self, now: Sequence[str], then: Sequence[str]) -> Estimate:
        known = set(self.columns)
        return self.gain(known.intersection(then), known.intersection(now)).change

    def test_score(self, *, refit: bool = False) -> Score:
        """A score on the test rows, for sign-off alone. It is a fitted model's, unless `refit`."""
        study, test = self.study, self.dataset.test
        if len(test) < 2 or test.y.min() == test.y.max():
            raise TooLittleData("the test rows are too few, or their target does not vary")
        model, name = self.learner.trained if self.learner else None, "fitted model"
        if model is None or refit:
            model = self.fits.fitter(self.places(self.used), np.arange(len(study.rows)))
            name = self.fits.name
        weight = folds.shares(test, np.arange(len(test)))
        units = None if test.group is None else np.unique(test.group, return_inverse=True)[1]
        value = measured(*study.metric.score(test.y, model.predict(test), weight), units, reuse=1)
        return as_score(value.estimate, study.metric, len(self.used), name)

    # Importance, with suspected leaks set aside.

    @cached_property
    def importance(self) -> dict[str, Importance]:
        columns = self.places(self.clean)
        found = self._shuffled([[j] for j in columns])
        return dict(zip(self.study.named(columns), found, strict=True))

    def together(self, groups: Sequence[Sequence[str]]) -> list[Importance]:
        """The importance of each of these disjoint groups, shuffled as one."""
        fresh = [frozenset(group) for group in groups if frozenset(group) not in self._groups]
        found = self._shuffled([self.places(group) for group in fresh])
        self._groups.update(zip(fresh, found, strict=True))
        return [self._groups[frozenset(group)] for group in groups]

    def _shuffled(self, groups: Sequence[Sequence[int]]) -> list[Importance]:
        slicings = [each.codes for each in self._segments[1:]]
        return importance.measure(self.fits, self.places(self.clean), groups, slicings)

    @cached_property
    def _segments(self) -> list[stability.Segments]:
        return stability.segments(self.study, self.study.folds)

    @cached_property
    def by_family(self) -> list[Importance]:
        """Twins as one, and every other clean feature alone."""
        families = [family.members for family in self.families()]
        members = {name for family in families for name in family}
        alone = [each for name, each in self.importance.items() if name not in members]
        return [*self.together(families), *alone]

    @cached_property
    def swings(self) -> list[stability.Swing]:
        study = self.study
        if study.folds.kind != "time":
            return stability.swings(study, self.by_family, self._segments)
        return stability.over_time(study, [each.columns for each in self.by_family])

    @cached_property
    def idle(self) -> list[str]:
        """Clean features with no sign of signal: in the model, alone, or in an interaction."""
        study, found = self.study, self.by_family
        shuffled = discoveries(np.array([each.loss.p for each in found]), 0.2)
        alone = discoveries(np.array([each.p for each in study.relevance]), 0.05)
        paired = {j for each in study.interactions for j in each.columns}
        return [
            name
            for each, matters in zip(found, shuffled, strict=True)
            if not matters and not any(alone[j] or j in paired for j in each.columns)
            for name in study.named(each.columns)
        ]

    # The feature list as a whole.

    def trials(self, families: Sequence[Family]) -> list[twins.Trial]:
        if not families:
            return []
        return twins.trials(self.study, self.fits, self.clean, families, self.importance)

    def dependencies(self, least: float) -> list[dependency.Dependency]:
        return dependency.find(self.study, self.places(self.clean), least)

    def shift(self) -> Shift:
        if not self.clean:
            raise NotApplicable("no feature is left to compare")
        return holdout.shift(self.study, self.places(self.clean))

    def cuts(self, in_code: bool) -> Cuts:
        """What was lost by leaving candidates out, and to which cut."""
        if in_code not in self._cuts:
            steps = self.config.settings.selection
            self._cuts[in_code] = cuts.attribute(self.study, *self._lost, steps, in_code)
        return self._cuts[in_code]

    @cached_property
    def _lost(self) -> tuple[list[lost.Found], list[int], list[int]]:
        kept, cut = self.places(self.clean), self.places(set(self.eligible) - set(self.clean))
        return lost.find(self.study, kept, cut) if cut else [], kept, cut
