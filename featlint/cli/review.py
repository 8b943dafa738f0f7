from __future__ import annotations

import getpass
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featlint.cli import options
from featlint.cli.terminal import say, write
from featlint.config.declared import when
from featlint.core import git
from featlint.core.errors import InputError
from featlint.core.text import counted, listed
from featlint.engine.options import RunOptions
from featlint.output.safe import visible

if TYPE_CHECKING:
    from featlint.commands.review import Question, Review

NO_TERMINAL = (
    "`featlint review` asks questions, so it needs a terminal. Without one, run `featlint check`, "
    "and list each feature that it asks about under `available` or `unavailable`. Any other "
    "question takes a waiver."
)
HOW = "Answers are saved as you go. Words after `known` or `accept` are kept as the reason."


@click.command()
@options.config_argument
@click.option("--by", metavar="NAME", help="Who answers; by default your name in git.")
@options.running
def review(path: Path, by: str | None, **fields: Any) -> None:
    """Answer the open questions, and write the answers into the config."""
    config = options.config_at(path)
    if not sys.stdin.isatty():
        raise InputError(NO_TERMINAL)
    from featlint.commands.review import TIMING, Review

    by = by or git.user(config.folder) or getpass.getuser()
    session = Review(config, RunOptions(detail=False, **fields), by)
    _tell(f"Reading the data. {HOW} You answer as {by}.")
    try:
        for question in session.questions():
            (_timing if question.rule in TIMING else _other)(session, question)
    except (KeyboardInterrupt, EOFError):
        say("")
        say(f"Stopped. The answers so far are in {config.path}.")
        raise KeyboardInterrupt from None
    _tell("")
    if session.skipped:
        _tell(f"{counted(session.skipped, 'question')} skipped. `featlint signoff` needs answers.")
    else:
        _tell("No question is open. Next: `featlint check`, and then `featlint signoff`.")
    sys.exit(int(session.skipped > 0))


def _timing(session: Review, question: Question) -> None:
    moment, names = when(session.config.settings), question.features
    _tell("", click.style(visible(listed(names, len(names))), bold=True), raw=True)
    _tell(*(f"  {line}" for line in (question.why, question.worth) if line))
    choices = ["known", "late", *["each"] * (len(names) > 1), "skip"]
    answer, reason = _ask(f"Known {moment}?", choices)
    if answer == "each":
        for name in names:
            _record(session, [name], *_ask(f"`{name}`?", ["known", "late", "skip"]))
    else:
        _record(session, names, answer, reason)
    if answer != "skip":
        _tell(f"  {session.standing()}")


def _record(session: Review, names: list[str], answer: str, reason: str) -> None:
    if answer == "known":
        session.known(names, reason)
    elif answer == "late":
        session.late(names)
    else:
        session.skipped += 1


def _other(session: Review, question: Question) -> None:
    _tell("", click.style(question.rule, bold=True), raw=True)
    _tell(*(f"  {line}" for line in (question.why, question.worth, question.advice) if line))
    if session.can_drop(question):
        answer, reason = _ask("Accept the use, or drop what is named?", ["accept", "drop", "skip"])
    else:
        answer, reason = _ask("Accept it, or skip it and change the config?", ["accept", "skip"])
    while answer == "accept" and not reason:
        reason = input("  Why is it acceptable? ").strip()
    if answer == "accept":
        session.accept(question, reason)
    elif answer == "drop":
        session.drop(question.features)
    else:
        session.skipped += 1


def _ask(text: str, choices: list[str]) -> tuple[str, str]:
    """One of the choices, by its first letters, and the words that follow it."""
    menu = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
    while True:
        word, _, rest = input(f"  {visible(text)} {menu}: ").strip().partition(" ")
        if found := [choice for choice in choices if word and choice.startswith(word.lower())]:
            return found[0], rest.strip()


def _tell(*lines: str, raw: bool = False) -> None:
    write("\n".join(lines if raw else map(visible, lines)) or " ", wrap=True)
