"""Lengths of time, such as `30d`. For a `time` that is a number, they are plain numbers."""

import re

from featlint.config.schema import Config
from featlint.core.errors import InputError

DAYS = {
    "s|secs?|seconds?": 1 / 86400,
    "mins?|minutes?": 1 / 1440,
    "h|hrs?|hours?": 1 / 24,
    "d|days?": 1,
    "w|weeks?": 7,
    "mo|months?": 28,  # the shortest, so that last month's target counts as known
    "y|years?": 365,
}
HINT = "Write it as `30d`, with `s`, `min`, `h`, `d`, `w`, `mo` or `y`, or as a plain number."


def parsed(text: str) -> tuple[float, bool] | None:
    """Its length, and whether that is in days."""
    if not (found := re.fullmatch(r"(\d+\.?\d*) *([a-z]*)", text.strip().lower())):
        return None
    if not found[2]:
        return float(found[1]), False
    sizes = (days for units, days in DAYS.items() if re.fullmatch(units, found[2]))
    return next(((float(found[1]) * days, True) for days in sizes), None)


def length(config: Config, key: tuple[str, ...], time_is_date: bool) -> float:
    """Of `horizon` or `split.gap`, in the unit of `time`; 0 if it is not set."""
    settings = config.settings
    text = settings.horizon if key == ("horizon",) else settings.split.gap
    amount, in_days = parsed(text or "0") or (0, False)
    if amount and in_days != time_is_date:
        needs = f"dates, so it needs a unit, as in `{text}d`" if time_is_date else "plain numbers"
        message = f"`{'.'.join(key)}` is `{text}`, but `{settings.time}` holds {needs}."
        raise InputError(message, config.where(*key))
    return amount
