"""The command line. A command's file is imported only when that command runs."""

import atexit
import gc
import io
import os
import shlex
import sys
import threading
from importlib import import_module
from typing import Any

import click

from featlint.cli.terminal import say
from featlint.config.addresses import redacted
from featlint.core import VERSION
from featlint.core.errors import InputError
from featlint.sources import session

# Each is the function of that name in the module of that name.
COMMANDS = (
    "check",
    "demo",
    "init",
    "rule",
    "lock",
    "hook",
    "review",
    "select",
    "diff",
    "signoff",
    "schema",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["command"] = shlex.join(["featlint", *map(redacted, args)])
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # any name must print, whatever the locale
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # featlint spreads its own threads. Imports make many objects and no garbage, so collecting
        # it often, and once more at exit, costs a fifth of a small run.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Exit 1 means findings, so nothing else may end that way."""
        try:
            with session.opened(trusted=False):  # until `--trust-code` is seen
                return super().invoke(ctx)
        except click.UsageError as error:  # it may quote an argument
            raise click.UsageError(redacted(error.format_message()), error.ctx) from None
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            if any(not each.daemon for each in threading.enumerate()[1:]):
                os._exit(130)  # Python would wait for the fit that a thread is still running
            sys.exit(130)
        except BrokenPipeError:
            sys.exit(141)
        except InputError as error:
            say(f"error: {error}")
        except Exception as error:
            if os.environ.get("FEATLINT_DEBUG"):
                raise
            say(f"error: featlint stopped on an unexpected {type(error).__name__}: {error}")
            say("Set FEATLINT_DEBUG=1 to see where.")
        sys.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="featlint")
def main() -> None:
    """Lint a machine-learning feature set, with held-out evidence for each finding.

    Exit 0: pass. Exit 1: a finding fails the run. Exit 2: it could not be assessed.
    """
