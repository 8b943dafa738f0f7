"""The scores on the test rows, which only sign-off asks for."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from featlint.core.errors import TooLittleData
from featlint.core.findings import Estimate
from featlint.core.result import STAND_IN, Score
from featlint.data.dataset import Rows
from featlint.measurements.fits import Fits, as_score
from featlint.measurements.folds import dependence_of
from featlint.measurements.study import Study
from featlint.models.base import Fitted, Learner, Prediction
from featlint.stats.dependence import Dependence
from featlint.stats.inference import Statistic
from featlint.stats.levels import STRICT
from featlint.stats.scores import Scored

POINTS = 0.01  # the least lead that a reviewer would mind
# A model of a whole large table gains up to this share of what one of its sample leaves to gain.
MORE_ROWS = 0.2


class TestRows:
    """Scores the fitted model if there is one, and then a fit on all of the training rows."""

    def __init__(
        self,
        study: Study,
        fits: Fits,
        learner: Learner,
        trained: Fitted | None,
        features: Sequence[str],
    ) -> None:
        self.study, self.fits, self.trained, self.count = study, fits, trained, len(features)
        self.rows, self.columns = study.dataset.test, study.varied(features)
        if len(self.rows) < 2 or np.ptp(self.rows.y) == 0:
            raise TooLittleData("the test rows are too few, or their target does not vary")
        self.dependence = dependence_of(self.rows, study.columns, study.dependence.kind == "time")
        # On a thread, like every fit, so that Ctrl-C is heard at once.
        fit = partial(learner.fit, self.columns, cores=study.runner.jobs)
        (refit,) = study.runner.each(fit, [np.arange(len(study.rows))])
        models = ({"fitted model": trained} if trained else {}) | {fits.name: refit}
        self.predictions = {name: model.predict(self.rows) for name, model in models.items()}

    @cached_property
    def scores(self) -> list[Score]:
        return [
            as_score(self._statistic(each), self.study.metric, self.count, name)
            for name, each in self.predictions.items()
        ]

    @property
    def far_ahead(self) -> bool:
        """Whether the fitted model leads its own refit by so much that no waiver can explain it."""
        return self.fits.name != STAND_IN and self.scores[0].low > self.scores[-1].high

    @cached_property
    def advantage(self) -> Estimate | None:
        """The fitted model's lead over the refit, if it suggests that it saw the test rows.
        Nothing records which rows it saw."""
        if self.trained is None:
            return None
        study, rows = self.study, self.rows
        fitted, refit = self.predictions.values()
        (high, ours), (low, theirs) = (self._scored(each, rows) for each in (fitted, refit))
        lead = Statistic.of(high - low, ours - theirs, self.dependence)
        least = POINTS * (study.metric.best or abs(low))
        if len(study.rows) < study.dataset.summary.train_rows:
            least = max(least, MORE_ROWS * (study.metric.best - low))
        if not (lead.p < STRICT and lead.mean >= least):
            return None
        # A better recipe or a lucky seed leads too, but does better still on its training rows.
        seen = self._scored(self.trained.predict(study.rows), study.rows)[0]
        return lead.estimate if seen - high < lead.mean else None

    def _scored(self, prediction: Prediction, rows: Rows) -> Scored:
        metric = self.study.metric
        dependence = self.dependence if rows is self.rows else Dependence.none(len(rows))
        return metric.score(rows.y, metric.response_of(prediction), rows.shares(), dependence)

    def _statistic(self, prediction: Prediction) -> Statistic:
        found = Statistic.of(*self._scored(prediction, self.rows), self.dependence)
        if self.dependence.kind == "none":
            return found
        # A few groups, or a short period, say little of their own scatter. The folds hold more.
        inner = self.fits.folds.dependence
        folds = Statistic.of(*self.fits(self.columns).scored, inner)
        had, has = (
            d.count if d.kind == "groups" else len(d.codes) for d in (inner, self.dependence)
        )
        borrowed = folds.error * (had / has) ** 0.5
        return Statistic(
            found.mean, float(np.fmax(found.error, borrowed)), max(found.degrees, folds.degrees)
        )
