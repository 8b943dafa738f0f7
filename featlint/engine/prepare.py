"""From a config to evidence that is ready to be asked. The numeric libraries load here."""

from functools import partial
from typing import Any

from featlint.config.schema import Config
from featlint.core.runner import Later, Runner
from featlint.data import source
from featlint.data.load import load
from featlint.data.readers import frames
from featlint.engine import cache
from featlint.engine.cluster import Cluster
from featlint.engine.options import RunOptions
from featlint.evidence.live import Evidence


def evidence(config: Config, options: RunOptions, frame: Any, estimator: Any) -> Evidence:
    if options.scheduler:
        runner: Runner = Cluster(options.scheduler, options.jobs)
    else:
        runner = Runner(options.jobs, cache.opened(options))
    fingerprint = Later(partial(source.fingerprint, config))
    if frame is not None:
        frame = frames.as_arrow(frame, config.settings)
        fingerprint = Later(partial(frames.fingerprint, frame))
    elif options.detail:
        fingerprint.start()
    dataset, model = load(config, frame, runner=runner), None
    if estimator is not None or config.settings.model is not None:
        from featlint.models.user import learner

        model = learner(config, dataset, estimator=estimator, trust_code=options.trust_code)
    return Evidence(config, dataset, runner, model, fingerprint)
