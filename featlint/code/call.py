"""One call in the code, with what is known of its arguments."""

from msgspec import Struct

from featlint.code.taints import OWN_TARGET, SOME_COLUMN, caused
from featlint.code.trace import Trace
from featlint.code.values import TARGET_VARIABLE, Value


class Call(Struct):
    """One call: `receiver.name(*args, **named)`. A plain function has no receiver."""

    name: str
    receiver: Value | None
    args: list[Value]
    named: dict[str, Value]
    package: str  # the first part of the function's dotted name
    trace: Trace

    def find(self, position: int | None, *names: str) -> Value | None:
        for name in names:
            if name in self.named:
                return self.named[name]
        return self.args[position] if position is not None and position < len(self.args) else None

    def arg(self, position: int | None, *names: str) -> Value:
        """The argument, or an unknown value if it was not given."""
        return self.find(position, *names) or Value()

    def flag(self, name: str) -> bool:
        return name in self.named and self.named[name].constant is True

    def default_or(self, name: str, constant: object) -> bool:
        """Whether the option is left alone, or is known to have this value."""
        return (
            self.named[name].constant == constant if name in self.named else "**" not in self.named
        )

    @property
    def given(self) -> list[Value]:
        return [*self.args, *self.named.values()]

    @property
    def across(self) -> bool:
        """Whether it works along each row and not down each column."""
        return "axis" in self.named and self.named["axis"].constant not in (0, "index")

    @property
    def supervised(self) -> bool:
        """It is given the target: it is no scaler's fit, nor a model of one feature from others."""
        labels = self.find(1, "y")
        return labels is not None and (labels.column is None or is_target(labels, self.trace))


def is_target(value: Value, trace: Trace) -> bool:
    if value.column == trace.target or (value.column and caused(value.taints, *OWN_TARGET)):
        return True
    return value.column != SOME_COLUMN and bool(TARGET_VARIABLE.fullmatch(value.name))
