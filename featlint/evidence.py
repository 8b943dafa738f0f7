"""One config's measurements, by column name. Each is made when it is first asked for."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from featlint import sources
from featlint.config.declared import answered, applied, confirmed
from featlint.config.roles import candidates, matches
from featlint.config.schema import Config
from featlint.core.facts import RECORDED_FROM, Facts
from featlint.core.proofs import Replay
from featlint.core.result import Score
from featlint.data.serving import load_served
from featlint.detectors.column_issues import column_issues
from featlint.detectors.dominance import dominant_features
from featlint.detectors.holdout import holdout_counts
from featlint.detectors.leaks import find_leaks, with_relatives
from featlint.detectors.lost_signal import Lost, lost_signal
from featlint.detectors.serving import Serving
from featlint.detectors.stability import Unstable, unstable_features
from featlint.detectors.structure import Structure, undeclared_structure
from featlint.detectors.twins import strengths
from featlint.detectors.uninformative import uninformative_features
from featlint.measurements import folds
from featlint.measurements.fits import Fits, Gain
from featlint.measurements.importance import Importance, affordable, permutation_importance
from featlint.measurements.one_hot import joined
from featlint.measurements.refits import Refits
from featlint.measurements.study import Study
from featlint.measurements.test_rows import TestRows
from featlint.models.user import UserModel
from featlint.selection import filters
from featlint.stats.levels import PER_TABLE, STRICT


class Evidence:
    def __init__(
        self,
        config: Config,
        study: Study,
        model: UserModel,
        fingerprint: str,
        replay: Replay | None,
    ) -> None:
        self.replay = replay
        # Whether every comparison of lists is the user's model's. Else the reference model screens.
        self.thorough = False
        self.config, self.model, self.fingerprint = config, model, fingerprint
        self.dataset, self.label, self._study = study.dataset, study.metric.label, study
        study.pinned = [name for name in study.names if matches(name, config.settings.keep)]

    @cached_property
    def _declared(self) -> Study:
        folds.require_enough(self.dataset)
        return self._study

    @cached_property
    def structure(self) -> Structure | None:
        study, late = self._declared, self.config.settings.unavailable
        own = Fits(self._own_refits, study.folds) if self.model.refit else None
        found = undeclared_structure(study, study.varied(self.used), late, own)
        return None if found and self._is_a_leak(found) else found

    def _is_a_leak(self, found: Structure) -> bool:
        """A date or a code that is rewritten after the outcome also looks like drift or an entity.
        It counts as a leak only while that is an open error, or the split would go unjudged."""
        names = found.columns
        is_open = set(names) <= set(self.used) - answered(
            self.config.settings, "likely-leak", names
        )
        # One of a few entities can hold one class by chance.
        many = found.kind in ("date", "key") and found.dependence.count >= folds.MANY_GROUPS
        leaks = find_leaks(self._declared, self._proven) if is_open and many else []
        return any(each.certain and each.features == names for each in leaks)

    @cached_property
    def study(self) -> Study:
        """What holds for any feature list, once it is certain that there are rows enough."""
        found = self.structure
        return self._declared.respecting(found.dependence) if found else self._declared

    @cached_property
    def used(self) -> list[str]:
        settings, names = self.config.settings, self._study.names
        wanted = settings.features or self.model.inputs
        if not wanted:
            wanted = candidates(names, settings)
            if settings.selection:
                study = self._declared
                wanted = study.named(filters.replay(study, self.config, study.indices(wanted)))
        return sorted(set(wanted).intersection(names), key=self._study.index.__getitem__)

    def under(self, config: Config) -> "Evidence":
        """The same measurements, for a config that differs only in its statements and its list."""
        other = Evidence(config, self._study, self.model, self.fingerprint, self.replay)
        shared = ("structure", "study", "_measured", "_own_refits", "_refits", "serving")
        vars(other).update({name: vars(self)[name] for name in shared if name in vars(self)})
        return other

    @property
    def _proven(self) -> list[str]:
        found = (each.feature for each in self.replay.leaks) if self.replay else ()
        return [name for name in found if name in self._study.index]

    @cached_property
    def _measured(self) -> Facts:
        study = self.study
        return Facts(
            columns=study.names,
            unusable=list(self.dataset.summary.unusable),
            leaks=find_leaks(study, self._proven),
            replay=self.replay,
            dominant=[],
            pairs=(pairs := study.pairs(RECORDED_FROM)),
            strength=strengths(study, pairs),
            issues=[each for each in column_issues(study) if each.feature not in study.category_of],
            holdout=holdout_counts(study),
        )

    @cached_property
    def facts(self) -> Facts:
        study, settings, leaks = self.study, self.config.settings, self._measured.leaks
        others = self.dataset.others.names if self.dataset.others else []
        declared = [
            study.columns[study.index[name]] if name in study.index else study.other(name)
            for name in dict.fromkeys([*study.names, *others])
            if matches(name, settings.unavailable)
        ]
        barred = {name for leak in leaks if leak.certain for name in leak.features}
        barred.update(self._proven, (each.name for each in declared))
        listed = settings.features or self.used == candidates(study.names, settings)
        measured = replace(
            self._measured,
            # A fitted model's inputs include those that are barred, and so were not measured.
            chosen=self.model.inputs or (None if listed else self.used),
            leaks=with_relatives(study, leaks, declared),
            dominant=dominant_features(study, barred, bool(self.late)),
        )
        return applied(measured, settings)

    @cached_property
    def late(self) -> set[str]:
        """The columns that are declared to come late, or were found to."""
        found = {name for leak in self._measured.leaks if leak.is_late for name in leak.features}
        patterns = self.config.settings.unavailable
        return found.union(name for name in self.dataset.header if matches(name, patterns))

    @cached_property
    def serving(self) -> Serving | None:
        if source := sources.serving(self.config):
            return Serving(self.study, load_served(self.config, source, self.dataset, self.used))
        return None

    @cached_property
    def confirmed(self) -> dict[str, str]:
        """The columns that are known in time, each with what confirms that."""
        agree = set(self.serving.confirmed if self.serving else ()) - self.facts.excluded
        stated = confirmed(self.facts, self.config.settings)
        return dict.fromkeys(agree, "the serving rows") | stated

    @cached_property
    def eligible(self) -> list[str]:
        """The features that are not accused, and the candidates that could be added to them."""
        study, facts = self.study, self.facts
        copies = study.named(study.association.twins(study.indices(facts.excluded)))
        barred = facts.excluded.union(facts.doubted, copies, (e.feature for e in facts.issues))
        # Under this split, a key or a date would show a gain that it does not have in use.
        barred = barred.union(self.structure.columns if self.structure else ())
        barred |= {name for name in study.names if matches(name, self.config.settings.protected)}
        barred = barred.difference(facts.unaccused)
        return [name for name in study.names if name not in barred]

    def matters(self, name: str) -> bool:
        """Whether a feature predicts, alone or in the model."""
        alone = self.study.relevance[self.study.index[name]].p < PER_TABLE
        return alone or name not in self.screened or self.screened[name].loss.p < STRICT

    def begin(self) -> None:
        """Start the user's model on the list in use, beside the rules' own work."""
        if self.model.refit:
            self._own_refits.begin(tuple(self._declared.varied(self.used)))

    def fits(self, names: Iterable[str] = ()) -> Fits:
        """The user's model on the folds, if it can take these columns; else the reference model."""
        refit = self.model.refit
        takes = refit and refit.takes(self.study.varied(names))
        return self._refits if takes else self.study.reference

    @cached_property
    def _own_refits(self) -> Refits:
        assert self.model.refit
        study = self._declared
        return Refits(self.model.refit, study.folds, study.metric, study.runner)

    @cached_property
    def _refits(self) -> Fits:
        return Fits(self._own_refits, self.study.folds)

    def scores(self, *lists: Sequence[str]) -> list[Score]:
        """The user's model's, for the list in use and for any that restores lost signal."""
        study, used = self.study, self.study.varied(self.used)

        def fits(names: Sequence[str]) -> Fits:
            own, columns = self.fits(names), study.varied(names)
            if self.thorough or columns == used or own is study.reference:
                return own
            return own if any(each.column in columns for each in self.lost) else study.reference

        chosen = list(zip(map(fits, lists), map(study.varied, lists), lists, strict=True))
        for each in dict.fromkeys(each for each, _, _ in chosen):
            each.several(columns for own, columns, _ in chosen if own is each)
        return [replace(own.score(columns), features=len(names)) for own, columns, names in chosen]

    def score(self, names: Sequence[str]) -> Score:
        return self.scores(names)[0]

    @cached_property
    def tested(self) -> TestRows:
        """For sign-off alone."""
        fits, refit = self.fits(), self.model.refit
        learner = refit.unbounded() if refit else fits.learner
        return TestRows(self.study, fits, learner, self.model.trained, self.used)

    def gain(self, before: Iterable[str], after: Iterable[str], *, own: bool = False) -> Gain:
        """With `own`, the figure is the point, and worth refits of the user's model."""
        before, after = list(before), list(after)
        fits = self.fits([*before, *after]) if own or self.thorough else self.study.reference
        return fits.gain(self.study.varied(before), self.study.varied(after))

    @cached_property
    def ranked(self) -> list[str]:
        """The features whose importance is reported. The user's model is described as it is; the
        reference model does without suspected leaks, which would hide the rest."""
        return self.used if self.model.refit else self.facts.clean

    @cached_property
    def importance(self) -> dict[str, Importance]:
        """Of each of those that varies, in the model that is scored."""
        return self._by_name(self.together(self.features(self.ranked)))

    def together(self, groups: Sequence[Sequence[str]]) -> list[Importance]:
        """The same for disjoint groups, each shuffled as one."""
        varied = self.study.varied
        return permutation_importance(
            self._shuffled, varied(self.ranked), list(map(varied, groups))
        )

    @cached_property
    def _shuffled(self) -> Fits:
        return affordable(self.fits(), len(self.ranked))

    @cached_property
    def screened(self) -> dict[str, Importance]:
        """Importance in a reference model of the clean features, which is what rules judge by."""
        return self._by_name(self._screen(self.features(self.facts.clean)))

    @cached_property
    def by_family(self) -> list[Importance]:
        """The same, with each family of twins as one."""
        families = [family.members for family in self.facts.families()]
        return self._screen(joined([*families, *self.features(self.facts.clean)]))

    @cached_property
    def unstable(self) -> list[Unstable]:
        return unstable_features(self.study, self.by_family)

    @cached_property
    def uninformative(self) -> set[str]:
        """But for those that other findings speak of, or that the user keeps."""
        spoken_for = [each.feature for each in self.facts.issues] + list(self.study.pinned)
        spoken_for += [name for each in self.unstable for name in each.features]
        return set(uninformative_features(self.study, self.by_family)).difference(spoken_for)

    def features(self, names: Iterable[str]) -> list[list[str]]:
        """Those that vary, with the one-hot columns of each category together."""
        varied = self.study.named(self.study.varied(names))
        among = set(varied)
        coded = ([n for n in each.columns if n in among] for each in self.study.one_hot)
        return joined([*filter(None, coded), *([name] for name in varied)])

    def _screen(self, groups: list[list[str]]) -> list[Importance]:
        varied = self.study.varied
        return permutation_importance(
            self.study.reference, varied(self.facts.clean), list(map(varied, groups))
        )

    def _by_name(self, found: list[Importance]) -> dict[str, Importance]:
        return {name: each for each in found for name in self.study.named(each.columns)}

    @cached_property
    def lost(self) -> list[Lost]:
        """The eligible candidates that are not in use, and carry signal."""
        kept, every = self.study.varied(self.facts.unaccused), self.study.varied(self.eligible)
        return lost_signal(self.study, kept, sorted(set(every) - set(kept)))
