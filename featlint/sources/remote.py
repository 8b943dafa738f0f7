"""What databases, object stores and registries share: consent, extras, and errors in safe words."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from featlint.config import addresses
from featlint.config.paths import VARIABLE
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent, InputError
from featlint.sources import session

TRUST = "If you trust this config, pass `--trust-code` or set `FEATLINT_TRUST_CODE=1`."
# Clients read these themselves, and a server's refusal may quote them.
CREDENTIALS = re.compile(
    r"(AWS|AZURE|GOOGLE|MLFLOW|DATABRICKS|FSSPEC|PG)\w*(SECRET|PASSWORD|TOKEN|KEY(_ID)?|STRING)"
)


@dataclass(frozen=True)
class Remote:
    """The part of a `Source` that is common to those which are not plain files."""

    config: Config
    shown: str
    key: tuple[str, ...]

    def require(self) -> None:
        raise DataAbsent(f"The hook never connects, so `{self.shown}` was not read.")

    def identity(self) -> str:
        """What the config asks for. It takes no connection, and holds no secret."""
        return self.shown

    @contextmanager
    def connecting(self, written: str) -> Iterator[None]:
        """All contact goes through here. What the user typed, with no config, needs no consent."""
        where = self.config.where(*self.key)
        if self.config.path and not session.current().trusted:
            reason = f"To read `{self.shown}`, featlint must open a connection or run a query."
            raise InputError(f"{reason} {TRUST}", where)
        with failing(f"Cannot read `{self.shown}`", written, where):
            yield


@contextmanager
def failing(what: str, written: str = "", where: Any = None) -> Iterator[None]:
    """Any client's error becomes the user's, with nothing secret from the address as `written`."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each driver has exceptions of its own
        values = {name: os.environ.get(name, "") for name in VARIABLE.findall(written)}
        hidden = addresses.secrets(VARIABLE.sub(lambda found: values[found[1]], written))
        hidden += [v for name, v in os.environ.items() if v and CREDENTIALS.fullmatch(name)]
        cause = str(getattr(error, "orig", None) or error)  # SQLAlchemy's would add the query
        for name, value in values.items():
            cause = cause.replace(value, f"${{{name}}}") if os.sep in value else cause
        # What follows a marked line or a blank one quotes the query.
        cause = re.split(r"\n\s*\n|\nLINE \d|\sQuery was:|\. SQLSTATE", cause)[0]
        cause = " ".join(addresses.without(cause, hidden).split())[:400].rstrip(".")
        raise InputError(f"{what}: {cause or type(error).__name__}.", where) from None


def extra(module: str, name: str) -> Any:
    """A library that the extra `name` installs."""
    import logging

    package = module.partition(".")[0]
    # With no handler, Python would print its tracebacks, and the addresses in them.
    if not (log := logging.getLogger(package)).handlers:
        log.addHandler(logging.NullHandler())
    try:
        return import_module(module)
    except ImportError:
        advice = f"Run `pip install 'featlint[{name}]'`"
        raise ImportError(f"it needs `{package}`, which is not installed. {advice}") from None
