"""Runs a build: in a separate process, on copies, with a time limit."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather

from featlint.config import paths
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent
from featlint.data.others import Untyped
from featlint.replay.inputs import Input
from featlint.replay.project import Copy, absolute
from featlint.sources.files import PARQUET, Files

# Builds run side by side, and must give the same table each time.
VARIABLES = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "OMP_NUM_THREADS": "1"}
IN_THE_COPY = "inside the copy of the project that it ran in. Give it relative paths"


class Failed(Exception):
    """The build gave no table."""


class Builder:
    """It pickles, so that a cluster can run builds. Each thread gets a workspace of its own."""

    def __init__(
        self, config: Config, inputs: Sequence[Input], files: list[Path], pickled: bytes | None
    ) -> None:
        self.config, self.inputs, self.files, self.pickled = config, inputs, files, pickled
        self.folder = absolute(config.folder)
        self._idle: list[_Workspace] = []
        self._all: list[_Workspace] = []
        self._closed = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": [], "_all": []}

    def build(self, tables: Mapping[str, pa.Table]) -> Untyped:
        if self._closed:
            raise Failed("the run has ended")
        try:
            space = self._idle.pop()
        except IndexError:
            self._all.append(space := _Workspace(self))
        try:
            return space.build(tables)
        finally:
            self._idle.append(space)

    def close(self) -> None:
        self._closed = True
        for space in self._all:
            space.close()


class _Workspace:
    def __init__(self, builder: Builder) -> None:
        self.inputs, self.pickled, self.config = builder.inputs, builder.pickled, builder.config
        self.spec, self.temporary = (
            builder.config.build,
            tempfile.TemporaryDirectory(prefix="featlint-", ignore_cleanup_errors=True),
        )
        self.top = Path(self.temporary.name).resolve()
        self.copy = Copy(self.top / "copy", builder.files)
        self.folder, self.processes = self.copy.of(builder.folder), list[subprocess.Popen[str]]()
        self.close = weakref.finalize(self, _end, self.processes, self.temporary)

    def build(self, tables: Mapping[str, pa.Table]) -> Untyped:
        self.copy.restore()
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.spec.command:
            return self._command(tables)
        inputs = {name: str(self.top / f"{at}.arrow") for at, name in enumerate(tables)}
        for name, table in tables.items():
            feather.write_feather(table, inputs[name], "uncompressed")
        if self.pickled:
            (self.top / "function").write_bytes(self.pickled)
        output, own = self.top / "table.arrow", [str(absolute(Path(each))) for each in sys.path]
        job = {
            "function": self.spec.function,
            "pickled": self.pickled and str(self.top / "function"),
            "sql": self.spec.sql,
            "inputs": inputs,
            "polars": [each.name for each in self.inputs if each.polars],
            "output": str(output),
            "root": str(self.copy.root),
            "folder": str(self.folder),
            "path": [str(self.folder), *own],
        }
        if not self.processes or self.processes[-1].poll() is not None:
            self._start([sys.executable, "-P", "-m", "featlint.replay.worker"], subprocess.PIPE)
        with self._limited() as worker, suppress(BrokenPipeError):
            assert worker.stdin and worker.stdout
            print(json.dumps(job), file=worker.stdin, flush=True)
            if answer := worker.stdout.readline():
                if problem := json.loads(answer):
                    raise Failed(problem)
                return Untyped([feather.read_table(output, memory_map=False)], self.config, None)
        raise Failed(f"its process ended with code {self.processes[-1].wait()}")

    def _command(self, tables: Mapping[str, pa.Table]) -> Untyped:
        settings = self.config.settings
        for each in self.inputs:
            is_folder = paths.resolve(self.config, str(each.spec.data)).is_dir()
            path = self.folder / re.sub(r"[*?]+", "0", str(each.spec.data))
            _write(tables[each.name], path / "part.parquet" if is_folder else path, each.separator)
        outputs = [str(text) for text in (settings.data, settings.split.test) if text]
        for text in outputs:
            (self.folder / text).parent.mkdir(parents=True, exist_ok=True)
        self._start(self.spec.command, subprocess.DEVNULL)
        with self._limited() as process:
            code = process.wait()
        if code:
            last = (self.top / "log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise Failed(f"exit code {code}: {last}")
        try:
            found = [
                t
                for text in outputs
                for t in Files(self.config, str(self.folder / text), ("data",)).tables()
            ]
        except DataAbsent:
            raise Failed(f"it did not write `{outputs[0]}` {IN_THE_COPY}") from None
        names = [name for name in found[0].schema if all(name in each.schema for each in found)]
        batches = [read() for each in found for part in each.parts for read in part.batches(names)]
        return Untyped(batches, self.config, found[0].separator)

    def _start(self, command: Any, pipe: int) -> None:
        path = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
        with (self.top / "log").open("w") as log:
            process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=self.folder,
                env=os.environ | VARIABLES | {"PATH": path, "PWD": str(self.folder)},
                stdin=pipe,
                stdout=log if pipe == subprocess.DEVNULL else pipe,
                stderr=log,
                text=True,
                start_new_session=True,  # so that all that it starts can be ended with it
            )
        self.processes.append(process)

    @contextmanager
    def _limited(self) -> Iterator["subprocess.Popen[str]"]:
        process, late = self.processes[-1], threading.Event()

        def stop() -> None:
            late.set()
            _kill(process)

        timer = threading.Timer(self.spec.timeout, stop)
        timer.daemon = True
        timer.start()
        try:
            yield process
        finally:
            timer.cancel()
        if late.is_set():
            raise Failed(f"it took over {self.spec.timeout:,} seconds; `build.timeout` sets that")


def _write(table: pa.Table, path: Path, separator: str | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    suffixes = {each.lower() for each in path.suffixes}
    if separator:
        table.to_pandas().to_csv(path, sep=separator, index=False)
    elif suffixes & {".json", ".jsonl", ".ndjson"}:
        lines = ".json" not in suffixes
        table.to_pandas().to_json(path, orient="records", lines=lines, date_format="iso")
    elif suffixes & {".xlsx", ".xlsm"}:
        table.to_pandas().to_excel(path, index=False)
    elif suffixes & {".feather", ".arrow", ".ipc"} and not suffixes & {*PARQUET}:
        feather.write_feather(table, path)
    else:
        pq.write_table(table, path)


def _kill(process: "subprocess.Popen[str]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()


def _end(processes: list["subprocess.Popen[str]"], temporary: Any) -> None:
    for process in processes[-1:]:
        _kill(process)
        process.wait()
    temporary.cleanup()
