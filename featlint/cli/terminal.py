"""Results go to standard output; progress and messages go to standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Timer
from typing import Any

import click

from featlint.core.result import Result
from featlint.output.safe import visible

PATIENCE = 1.5  # seconds of work before a progress bar appears


def say(message: str) -> None:
    """One line on standard error. A name in it cannot move the cursor or start a new line."""
    click.echo(visible(message), err=True)


def write(text: str) -> None:
    """A reader that leaves early, such as `head`, changes neither the work nor the exit code."""
    try:
        click.echo(text, nl=bool(text), color=True)
    except BrokenPipeError:
        with suppress(OSError):  # or Python complains when it flushes on exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def wants_color() -> bool:
    wanted = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return not os.environ.get("NO_COLOR") and (wanted or bool(os.environ.get("FORCE_COLOR")))


def show(results: list[Result], format: str = "text") -> None:
    from featlint.output.formats import render

    write(render(results, format, color=wants_color()))


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None] | None]:
    """A callback for `RunOptions.progress`. Short work never pays for importing rich."""
    if not sys.stderr.isatty():
        yield None
        return
    state: dict[str, Any] = {"text": "Reading the data", "done": 0, "steps": None}

    def draw() -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        def bar() -> Table:
            row = Table.grid(padding=(0, 1))
            row.add_row(
                ProgressBar(state["steps"], state["done"], width=30), Text(visible(state["text"]))
            )
            return row

        console = Console(stderr=True)
        live = Live(console=console, get_renderable=bar, transient=True, redirect_stdout=False)
        stack.enter_context(live)

    with ExitStack() as stack:
        timer = Timer(PATIENCE, draw)
        timer.start()
        try:
            yield lambda text, done, steps: state.update(text=text, done=done, steps=steps)
        finally:
            timer.cancel()
            timer.join()
