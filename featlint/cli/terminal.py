"""Results go to standard output; progress and messages go to standard error."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from threading import Timer
from typing import Any

import click

from featlint.config.addresses import redacted
from featlint.core.result import Result
from featlint.output.safe import visible

PATIENCE = 1.5  # seconds of work before a progress bar appears


def say(message: str) -> None:
    """One line on standard error. A name in it cannot move the cursor or start a new line."""
    line = visible(redacted(message))
    click.echo(_wrapped(line) if sys.stderr.isatty() else line, err=True)


def write(text: str, *, wrap: bool = False) -> None:
    """A reader that leaves early, such as `head`, changes neither the work nor the exit code."""
    if wrap and sys.stdout.isatty():
        text = "\n".join(map(_wrapped, text.split("\n")))
    try:
        click.echo(text, nl=bool(text), color=True)
    except BrokenPipeError:
        with suppress(OSError):  # or Python complains when it flushes on exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _wrapped(line: str) -> str:
    """Broken between words, with a hanging indent. Unlike in textwrap, colour takes no room."""
    width = shutil.get_terminal_size().columns
    # A CI runner would obey a line that starts with `::`.
    first, *words = re.split(r"(?<=\S)(?= (?!\s*::))", line)
    indent, lines = " " * (len(line) - len(line.lstrip()) + 2), [first]
    for word in words:
        if len(click.unstyle(lines[-1] + word)) > width:
            lines.append(indent + word.lstrip())
        else:
            lines[-1] += word
    return "\n".join(lines)


def wants_color() -> bool:
    wanted = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return not os.environ.get("NO_COLOR") and (wanted or bool(os.environ.get("FORCE_COLOR")))


def show(results: list[Result], format: str = "text") -> None:
    from featlint.output.formats import render

    write(render(results, format, color=wants_color()), wrap=format == "text")


def show_each(results: list[Result], unassessed: Sequence[str]) -> None:
    """Several configs as text: what was found in each, and then one line for each."""
    from featlint.output.formats import text

    color, passed = wants_color(), sum(result.passed for result in results)
    blocks = [f"{visible(e.provenance.config or '')}\n{text.render([e], color)}" for e in results]
    lines = [text.verdict(result, color, named=True) for result in results]
    lines += [f"{visible(name)}: error: it could not be assessed" for name in unassessed]
    total = f"{passed} of {len(lines)} configs pass"
    write("\n\n".join([*blocks, "\n".join([total, *lines])]), wrap=True)


@contextmanager
def progress() -> Iterator[dict[str, Any]]:
    """The callbacks of `RunOptions`. Short work never pays for importing rich."""
    if not sys.stderr.isatty():
        yield {}
        return
    state: dict[str, Any] = {"text": "Reading the data", "done": 0, "steps": None, "fits": None}
    start = time.monotonic()

    def fitting(model: str, done: int, fits: int, left: float | None) -> None:
        state["fits"] = (
            (model, done, fits, left and time.monotonic() + left) if done < fits else None
        )

    def draw() -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        def bar() -> Table:
            row, done, steps = Table.grid(padding=(0, 1)), state["done"], state["steps"]
            step = f"step {done + 1} of {steps}: " if (steps or 0) > 1 else ""
            text = f"{_clock(time.monotonic() - start)} {step}{visible(state['text'])}"
            row.add_row(ProgressBar(steps, done, width=20), Text(text))
            if own := state["fits"]:
                model, done, fits, end = own
                left = f", about {_clock(max(end - time.monotonic(), 1))} left" if end else ""
                text = f"{visible(model)}: {done} of {fits} fits done{left}"
                row.add_row(ProgressBar(fits, done, width=20), Text(text))
            return row

        console = Console(stderr=True)
        live = Live(console=console, get_renderable=bar, transient=True, redirect_stdout=False)
        stack.enter_context(live)

    with ExitStack() as stack:
        timer = Timer(PATIENCE, draw)
        timer.start()
        try:
            yield {
                "progress": lambda text, done, of: state.update(text=text, done=done, steps=of),
                "fitting": fitting,
            }
        finally:
            timer.cancel()
            timer.join()


def _clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
