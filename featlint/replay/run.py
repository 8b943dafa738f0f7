"""One replay: build twice as things are, then once for each probe."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import msgspec

from featlint import sources
from featlint.config import paths
from featlint.config.schema import Config
from featlint.core import files
from featlint.core.errors import InputError
from featlint.core.proofs import Proof, Replay
from featlint.core.runner import Runner
from featlint.data.dataset import Dataset
from featlint.data.others import Untyped
from featlint.replay import code_files
from featlint.replay.baseline import Baseline
from featlint.replay.builder import IN_THE_COPY, Builder, Failed
from featlint.replay.coverage import covered
from featlint.replay.inputs import Input, has_zone, load_inputs
from featlint.replay.observations import Observation, observe
from featlint.replay.plan import MOST_BUILDS, plan
from featlint.replay.probes import Changer, Probe
from featlint.replay.project import absolute, project_files, stamp
from featlint.replay.verdicts import Judge
from featlint.sources import memo

WIDEST_ZONE = 14 / 24  # days
OUTPUTS = (".html", ".pdf", ".lock", ".md")  # such files are no part of a build
Progress = Callable[[str, int, int], None]


def replay(config: Config, dataset: Dataset, runner: Runner, progress: Progress) -> Replay:
    settings, function = config.settings, config.given.get(("build", "function"))
    code, pickled = code_files.code_files(config), None
    _require_code(config, code)
    if function is not None:
        import cloudpickle

        pickled = cloudpickle.dumps(function)
        with suppress(TypeError):
            code = [
                Path(name)
                for name in [inspect.getsourcefile(function)]
                if name and Path(name).is_file()
            ]
    read = [*sources.of(config), *sources.of_build(config).values()]
    on_disk = [each for each in read if isinstance(each, sources.Files) and each.shown]
    own = [absolute(each.path) for each in on_disk]
    project = project_files(config.folder, code, own)

    def work() -> Replay:
        return _Run(config, dataset, runner, progress).replay(project, pickled, own, code)

    if runner.store is None or config.given or not settings.data:
        return work()
    content = [p for p in project if p.suffix not in OUTPUTS and not _is_featlints(p, config)]
    keys = (
        settings.build,
        settings.horizon,
        settings.split,
        dataset.roles,
        settings.read,
        settings.categorical,
    )
    key = msgspec.json.encode(
        [
            keys,
            sorted(c.name for c in dataset.columns),
            memo.fingerprint(read, True),
            str(Path.cwd()),
        ]
    )
    key += files.sha256(
        block for path in content for block in (bytes(path), *files.blocks(path))
    ).encode()
    saved = runner.store.recall(key, lambda: msgspec.json.encode(work()))
    return msgspec.json.decode(saved, type=Replay)


def _is_featlints(path: Path, config: Config) -> bool:
    listed = config.feature_file and paths.resolve(config, config.feature_file.from_)
    lists = [config.path, *config.bases, listed]
    return path.name in ("result.json", "SHA256SUMS") or path in [absolute(e) for e in lists if e]


def _require_code(config: Config, code: list[Path]) -> None:
    build = config.build
    named = build.sql or (build.function or "").rpartition(":")[0]
    if (build.sql or named.endswith(".py")) and not code:
        message = (
            f"The build's file `{named}` does not exist. Give its path from the config's folder."
        )
        raise InputError(message, config.where("build"))
    if build.sql and not find_spec("duckdb"):
        raise InputError(
            "A build in SQL needs DuckDB. Run `pip install 'featlint[duckdb]'`.",
            config.where("build", "sql"),
        )


@dataclass(frozen=True)
class _Run:
    config: Config
    dataset: Dataset
    runner: Runner
    progress: Progress

    def replay(
        self, project: list[Path], pickled: bytes | None, own: list[Path], code: list[Path]
    ) -> Replay:
        config, dataset, settings = self.config, self.dataset, self.config.settings
        self.progress("Replaying the build", 0, MOST_BUILDS)
        inputs, part = load_inputs(config, dataset.time_is_date if settings.time else None)
        with closing(
            Builder(msgspec.structs.replace(config, given={}), inputs, project, pickled)
        ) as builder:
            first, second = self._unchanged(builder, inputs, own)
            baseline = Baseline(config, dataset, first, second)
            zones = {has_zone(each.rows[name]) for each in inputs for name in each.clocks}
            zones |= {has_zone(first.batches[0][settings.time])} if settings.time else set()
            roles = [name for role, name in dataset.roles.items() if role != "target"]
            changer = Changer(
                inputs, baseline, dataset.horizon, WIDEST_ZONE * (len(zones) > 1), roles
            )
            probes = plan(settings, baseline, changer)
            answers = self.runner.spread(
                _probe,
                (builder, changer, baseline),
                list(enumerate(probes)),
                done=lambda count: self.progress("Replaying the build", 2 + count, 2 + len(probes)),
            )
        found = covered(
            config, dataset, baseline, changer, list(zip(probes, answers, strict=True)), part
        )
        runs = [(p, a) for p, a in zip(probes, answers, strict=True) if isinstance(a, Observation)]
        judge = Judge(runs, changer, dataset.time_is_date)
        for name in (name for name in dataset.header if name in baseline.mismatched):
            changed = any(name in each.changes for _, each in runs)
            location, line = (changed and code_files.line_of(name, code)) or (None, "")
            match judge.verdict(name, line):
                case Proof() as proof:
                    found.proofs.append(msgspec.structs.replace(proof, location=location))
                case str() as why:
                    found.unjudged[name] = why
        return found

    def _unchanged(
        self, builder: Builder, inputs: Sequence[Input], own: list[Path]
    ) -> list[Untyped]:
        """A build that reaches past the copy could replace the user's table with a probe's."""
        tables, where = {each.name: each.rows for each in inputs}, self.config.where("build")
        before, problem = list(_stamps(own)), None
        try:
            built = self.runner.each(lambda _: builder.build(tables), [0])
        except Failed as error:
            problem = str(error).partition("\n")[0][:300].rstrip(".")
        if list(_stamps(own)) != before:
            problem = f"it wrote to your own data, and not {IN_THE_COPY}"
        with suppress(Failed):
            if not problem:
                return built + self.runner.each(lambda _: builder.build(tables), [0])
        raise InputError(
            f"The build failed on its unchanged sources: {problem or 'it worked only once'}.", where
        )


def _stamps(own: list[Path]) -> Iterator[tuple[int, int]]:
    for path in own:
        root = next(place for place in (path, *path.parents) if place.exists())
        found = [root] if root.is_file() else sorted(root.rglob("*"))
        yield from (
            stamp(each.resolve())
            for each in found
            if paths.covers(path, str(each)) and each.exists()
        )


def _probe(shared: tuple[Builder, Changer, Baseline], task: tuple[int, Probe]) -> Observation | str:
    """Or the kind of error with which the build refused. Its text may hold values."""
    (builder, changer, baseline), (seed, probe) = shared, task
    try:
        return observe(baseline, probe, builder.build(changer.tables(probe, seed)))
    except (Failed, InputError) as error:
        return str(error).partition(":")[0][:100]
