"""The score on the test rows, which only sign-off asks for."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from featlint.core.errors import TooLittleData
from featlint.measurements.fits import Fits
from featlint.measurements.folds import dependence_of
from featlint.measurements.study import Study
from featlint.models.base import Fitted, Learner
from featlint.stats.inference import Statistic


def on_test_rows(
    study: Study, fits: Fits, columns: Sequence[int], model: Fitted | Learner
) -> Statistic:
    """Of a fitted model, or of a learner's fit on all of the training rows."""
    test, metric = study.dataset.test, study.metric
    if len(test) < 2 or np.ptp(test.y) == 0:
        raise TooLittleData("the test rows are too few, or their target does not vary")
    if hasattr(model, "fit"):  # on a thread, like every fit, so that Ctrl-C is heard at once
        fit = partial(model.fit, columns, cores=study.runner.jobs)
        model = study.runner.each(fit, [np.arange(len(study.rows))])[0]
    assert hasattr(model, "predict")
    dependence = dependence_of(test, study.columns, study.dependence.kind == "time")
    response = metric.response_of(model.predict(test))
    found = Statistic.of(*metric.score(test.y, response, test.shares(), dependence), dependence)
    if dependence.kind == "none":
        return found
    # A few groups, or a short period, say little of their own scatter. The folds hold more.
    folds = Statistic.of(*fits(columns).scored, fits.folds.dependence)
    had, has = (
        d.count if d.kind == "groups" else len(d.codes) for d in (fits.folds.dependence, dependence)
    )
    borrowed = folds.error * (had / has) ** 0.5
    return Statistic(
        found.mean, float(np.fmax(found.error, borrowed)), max(found.degrees, folds.degrees)
    )
