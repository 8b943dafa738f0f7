"""From a config to evidence that is ready to be asked. The numeric libraries load here."""

from contextvars import copy_context
from functools import partial
from typing import Any

from featlint import sources
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.proofs import Replay
from featlint.core.runner import Runner
from featlint.data.dataset import Dataset
from featlint.data.load import load
from featlint.engine import cache
from featlint.engine.cluster import Cluster
from featlint.engine.options import RunOptions
from featlint.evidence import Evidence
from featlint.measurements.metric import Metric
from featlint.measurements.study import Study
from featlint.models import safety
from featlint.models.user import UserModel, user_model
from featlint.sources.remote import Remote


def runner(options: RunOptions) -> Runner:
    if options.scheduler:
        return Cluster(options.scheduler, options.jobs)
    return Runner(options.jobs, cache.opened(options))


def evidence(
    config: Config,
    options: RunOptions,
    runner: Runner,
    frame: Any,
    estimator: Any,
    fingerprint: str | None,
) -> Evidence:
    found, settings = sources.of(config, frame), config.settings
    has_model = estimator is not None or settings.model is not None
    fingerprint = fingerprint or (sources.fingerprint(found) if options.detail else "")
    if isinstance(served := sources.serving(config), Remote):
        served.tables()  # so that a refusal comes before the work, and no fit runs beside a query
    dataset = load(config, found, runner, stored=has_model)
    try:
        metric = Metric.of(settings.metric, dataset.task)
    except ValueError as error:
        raise InputError(str(error), config.where("metric")) from None
    model = UserModel()
    if has_model:
        build = partial(user_model, config, dataset, metric.response, trust_code=options.trust_code)
        # On a thread, since its trial fits may be slow (see `Runner.each`), but in this session.
        (model,) = runner.each(partial(copy_context().run, build), [estimator])
    study = Study(dataset, settings.split, runner, metric, listed=settings.features or model.inputs)
    return Evidence(config, study, model, fingerprint, _replay(config, dataset, runner, options))


def _replay(config: Config, dataset: Dataset, runner: Runner, options: RunOptions) -> Replay | None:
    if config.settings.build is None or options.replay is not True:
        return options.replay if isinstance(options.replay, Replay) else None
    # A function that is handed over in Python needs no further consent.
    if not (safety.trusted(options.trust_code) or ("build", "function") in config.given):
        return None
    from featlint.replay.run import replay

    return replay(config, dataset, runner, options.progress)
