"""One config's measurements, by column name. Each is made when it is first asked for."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from featlint.config.declared import applied
from featlint.config.roles import candidates
from featlint.config.schema import Config
from featlint.core.facts import RECORDED_FROM, Facts
from featlint.core.result import Score
from featlint.detectors.column_issues import column_issues
from featlint.detectors.dominance import dominant_features
from featlint.detectors.holdout import holdout_counts
from featlint.detectors.leaks import find_leaks
from featlint.detectors.lost_signal import Lost, lost_signal
from featlint.detectors.twins import strengths
from featlint.measurements import folds
from featlint.measurements.fits import Fits, Gain
from featlint.measurements.importance import Importance, permutation_importance
from featlint.measurements.study import Study
from featlint.models.user import UserModel
from featlint.selection.filters import replay


class Evidence:
    def __init__(self, config: Config, study: Study, model: UserModel, fingerprint: str) -> None:
        self.config, self.model, self.fingerprint = config, model, fingerprint
        self.dataset, self.label, self._study = study.dataset, study.metric.label, study

    @cached_property
    def study(self) -> Study:
        """What holds for any feature list, once it is certain that there are rows enough."""
        folds.require_enough(self.dataset)
        return self._study

    @cached_property
    def used(self) -> list[str]:
        settings, names = self.config.settings, self._study.names
        wanted = settings.features or self.model.inputs
        if not wanted:
            wanted = candidates(names, settings)
            if settings.selection:
                wanted = self.study.named(
                    replay(self.study, self.config, self.study.indices(wanted))
                )
        return sorted(set(wanted).intersection(names), key=self._study.index.__getitem__)

    @cached_property
    def facts(self) -> Facts:
        study, settings = self.study, self.config.settings
        leaks, pairs = find_leaks(study), study.association.pairs(RECORDED_FROM)
        listed = settings.features or self.used == candidates(study.names, settings)
        measured = Facts(
            columns=study.names,
            unusable=list(self.dataset.summary.unusable),
            chosen=None if listed else self.used,
            leaks=leaks,
            dominant=dominant_features(study, leaks),
            pairs=pairs,
            strength=strengths(study, pairs),
            issues=column_issues(study),
            holdout=holdout_counts(study),
        )
        return applied(measured, settings)

    @cached_property
    def eligible(self) -> list[str]:
        """The clean features, and the candidates that could be added to them."""
        study, facts = self.study, self.facts
        suspects = {name for leak in facts.leaks if not leak.certain for name in leak.features}
        copies = study.named(study.association.twins(study.indices(facts.excluded)))
        barred = facts.excluded.union(suspects, copies, (each.feature for each in facts.issues))
        return [name for name in study.names if name not in barred.difference(facts.clean)]

    def fits(self, names: Iterable[str] = ()) -> Fits:
        """The user's model on the folds, if it can take these columns; else the reference model."""
        refit = self.model.refit
        return (
            self._refits
            if refit and refit.takes(self.study.varied(names))
            else self.study.reference
        )

    @cached_property
    def _refits(self) -> Fits:
        assert self.model.refit
        return Fits(self.model.refit, self.study.folds, self.study.metric, self.study.runner)

    def score(self, names: Sequence[str]) -> Score:
        return replace(self.fits(names).score(self.study.varied(names)), features=len(names))

    def gain(self, before: Iterable[str], after: Iterable[str]) -> Gain:
        before, after = list(before), list(after)
        return self.fits([*before, *after]).gain(
            self.study.varied(before), self.study.varied(after)
        )

    @cached_property
    def importance(self) -> dict[str, Importance]:
        """Of each clean feature that varies, in a model of the clean features."""
        names = self.study.named(self.study.varied(self.facts.clean))
        return dict(zip(names, self.together([[name] for name in names]), strict=True))

    def together(self, groups: Sequence[Sequence[str]]) -> list[Importance]:
        """The same for disjoint groups, each shuffled as one."""
        varied = self.study.varied
        return permutation_importance(
            self.fits(), varied(self.facts.clean), list(map(varied, groups))
        )

    @cached_property
    def by_family(self) -> list[Importance]:
        """Twins as one, and every other clean feature alone."""
        families = [family.members for family in self.facts.families()]
        members = {name for family in families for name in family}
        alone = [each for name, each in self.importance.items() if name not in members]
        return [*self.together(families), *alone]

    @cached_property
    def lost(self) -> list[Lost]:
        """The eligible candidates that are not in use, and carry signal."""
        kept, every = self.study.varied(self.facts.clean), self.study.varied(self.eligible)
        return lost_signal(self.study, kept, sorted(set(every) - set(kept)))
