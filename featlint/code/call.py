"""One call in the code, with what is known of its arguments."""

import re
from dataclasses import dataclass

from featlint.code.ledger import Ledger
from featlint.code.values import Place, Value


@dataclass
class Call:
    """One call: `receiver.name(*args, **named)`. A plain function has no receiver."""

    name: str
    receiver: Value | None
    args: list[Value]
    named: dict[str, Value]
    plumbing: bool  # a function of numpy, pandas or Python itself
    place: Place
    target: str
    ledger: Ledger

    def arg(self, position: int, *names: str) -> Value:
        """The argument, or an unknown value if it was not given."""
        by_name = (self.named[name] for name in names if name in self.named)
        return next(iter([*by_name, *self.args[position : position + 1]]), Value())

    @property
    def given(self) -> list[Value]:
        return [*self.args, *self.named.values()]

    def matches(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, self.name))

    def flag(self, name: str) -> bool:
        return name in self.named and self.named[name].constant is True

    @property
    def supervised(self) -> bool:
        """It is given the target: it is no scaler's fit, nor a model of one feature from others."""
        labels = self.arg(1, "y")
        return labels in self.given and labels.column in (None, self.target)
