"""python scale.py [rerun] [review] [hook] [pdf] [tall] [wide]

Each figure is a ratio between whole processes in one run, with every rule on and the HTML report
written. A figure counts only if what was planted is found. Exit 1 means a miss.

`tall` writes 4 GB under TMPDIR, and its plain read needs 10 GB of memory. Linux and macOS only.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

GB = 1e9
ORDINARY = 20_000, 40, 1500  # rows, columns, and rows where the flag is set
REPEATS = 5  # of a short run; the quickest counts
READ = """import sys, time, pandas
start = time.perf_counter()
pandas.read_parquet(sys.argv[1:])
print(time.perf_counter() - start)"""


@dataclass(frozen=True)
class Run:
    seconds: float
    memory: int
    output: bytes

    def names(self, rule: str) -> set[str]:
        findings = json.loads(self.output)["findings"]
        return {name for each in findings if each["rule"] == rule for name in each["features"]}

    def require(self, *leaks: str) -> "Run":
        found = self.names("likely-leak"), self.names("redundant-pair")
        if found != (set(leaks), {"x0", "twin"}):
            sys.exit(f"The result is wrong: leaks {found[0]}, twins {found[1]}.")
        return self


def python(*arguments: str) -> Run:
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(time.perf_counter() - start, usage.ru_maxrss * unit, output)


def check(*options: str, **keys: object) -> Run:
    config = {"data": "0.parquet", "target": "y", "split": {"method": "random"}, **keys}
    Path("featlint.yaml").write_text(json.dumps(config))
    return python("-m", "featlint", "check", "--format", "json", "--report", "r.html", *options)


def quickest(*runs: Callable[[], Run]) -> list[float]:
    """They take turns, so that a busy spell on the machine slows each alike."""
    rounds = [[run().require("flag").seconds for run in runs] for _ in range(REPEATS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def table(seed: int, rows: int, columns: int, flagged: int) -> None:
    """Three signals, a twin, a category, noise, and a flag that is set only where y is 1."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    random = np.random.default_rng(seed)
    x = random.normal(size=(columns - 3, rows))
    y = x[0] + x[1] ** 2 - x[2] + random.logistic(size=rows) > 2
    flag = np.zeros(rows, np.int8)
    flag[random.choice(np.flatnonzero(y), flagged, replace=False)] = 1
    cells = {f"x{j}": values for j, values in enumerate(x)} | {
        "twin": x[0] + random.normal(0, 0.1, rows),
        "region": random.choice(["north", "east", "south", "west"], rows),
        "flag": flag,
        "y": y.astype(np.int8),
    }
    pq.write_table(pa.table(cells), f"{seed}.parquet")


def write(files: int, *shape: int) -> None:
    """In another process, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        for seed in range(files):
            pool.submit(table, seed, *shape).result()


def verdict(text: str, value: float, goal: float) -> bool:
    print(f"{text}: {value:.2f} (goal: at most {goal:g}){'' if value <= goal else ', a miss'}")
    return value <= goal


def rerun() -> bool:
    write(1, *ORDINARY)
    check()
    cold, again = quickest(lambda: check("--no-cache"), check)
    return verdict(f"unchanged rerun, {again:.2f} s over a cold {cold:.2f} s", again / cold, 0.1)


def review() -> bool:
    """From each answer to the next question, in one process, as `featlint review` runs."""
    from featlint.commands.review import Review
    from featlint.config.load import load
    from featlint.engine.options import RunOptions

    write(1, *ORDINARY)
    cold, waits, start = quickest(lambda: check("--no-cache"))[0], [], None
    session = Review(load(Path("featlint.yaml")), RunOptions(detail=False), "benchmark")
    for question in session.questions():
        waits += [time.perf_counter() - start] if start else []
        start, names = time.perf_counter(), question.features
        session.late(names) if "flag" in names else session.known(names, "")
        session.standing()
    text = f"the longest of {len(waits)} waits, {max(waits):.2f} s over a cold {cold:.2f} s"
    print(
        f"after the last answer, the table is searched again: {time.perf_counter() - start:.2f} s"
    )
    return verdict(text, max(waits) / cold, 0.25)


def hook() -> bool:
    """From a lock, with ten training scripts of 100 lines each."""
    write(1, *ORDINARY)
    read = "table = pd.read_parquet('0.parquet')\n"
    columns = (f"table['f{j}'] = table['x1'] / table['x2'].clip(lower={j})\n" for j in range(80))
    read += "".join(columns)
    block = (
        "a, b, ya, yb = train_test_split(table.drop(columns='y'), table['y'])\n"
        "scaler = StandardScaler().fit(a)\n"
        "print(LogisticRegression().fit(scaler.transform(a), ya).score(scaler.transform(b), yb))\n"
    )
    head = (
        "import pandas as pd\nfrom sklearn.linear_model import LogisticRegression\n"
        "from sklearn.model_selection import train_test_split\n"
        "from sklearn.preprocessing import StandardScaler\n"
    )
    for number in range(10):
        Path(f"train{number}.py").write_text(head + read + 5 * block)
    check(code=["train*.py"])
    python("-m", "featlint", "lock")
    runs = (("-m", "featlint", "hook", "featlint.yaml"), ("-c", "import pandas"))
    assert b"likely-leak" in python(*runs[0]).output
    ours, theirs = (min(python(*run).seconds for _ in range(3 * REPEATS)) for run in runs)
    return verdict(
        f"the hook, {ours:.2f} s over {theirs:.2f} s to import pandas", ours / theirs, 0.6
    )


def pdf() -> bool:
    write(1, *ORDINARY)
    runs = (partial(check, "--no-cache", *more) for more in ((), ("--report", "r.pdf")))
    cold, with_pdf = quickest(*runs)
    added = with_pdf - cold
    return verdict(f"the PDF, {added:.2f} s over a cold {cold:.2f} s", added / cold, 1)


def tall() -> bool:
    write(20, 500_000, 50, 15)
    files = list(map(str, Path().glob("*.parquet")))
    read = min(float(python("-c", READ, *files).output) for _ in range(2))
    tenth = check("--no-cache", data="[01].parquet")
    whole = check("--no-cache", data="*.parquet").require("flag")
    beyond = whole.seconds - tenth.seconds
    text = f"10 million x 50, {beyond:.1f} s beyond 1 million, over a plain read of {read:.1f} s"
    quick = verdict(text, beyond / read, 5)
    return verdict("10 million x 50, GB of memory", whole.memory / GB, 2) and quick


def wide() -> bool:
    write(1, 2_000, 10_000, 150)
    run = check("--no-cache").require("flag")
    return verdict(f"2,000 x 10,000 in {run.seconds:.1f} s, GB of memory", run.memory / GB, 4)


def measure(goal: Callable[[], bool]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["FEATLINT_CACHE_DIR"] = folder
        write(1, 500, 10, 50)
        check("--no-cache")  # bytecode and compiled kernels
        return goal()


GOALS = {goal.__name__: goal for goal in (rerun, review, hook, pdf, tall, wide)}

if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if set(sys.argv[1:]) - set(GOALS):
        sys.exit(__doc__)
    sys.exit(not all([measure(GOALS[name]) for name in sys.argv[1:] or GOALS]))  # noqa: C419
