"""Records what the code does with its tables. It is judged once every file is read."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from featlint.code import rows
from featlint.code.rows import Rows
from featlint.code.taints import OWN_TARGET, Cause, Place, Taint, Taints, caused
from featlint.code.values import Fit, Kind, Value
from featlint.config.schema import Settings
from featlint.core.findings import Location

FITTED = ("selection", "preprocessing", "oversampling")


class Exposure(Struct):
    """A step that saw rows which are held out somewhere."""

    taint: Taint
    how: str
    tuning: bool  # the held-out rows may only serve to tune a model


class Score(Struct):
    """A score on rows that the model was not fitted on."""

    rows: Rows
    fit: Fit | None
    place: Place
    script: str  # the file whose run leads to it


class Tuning(Struct):
    """A choice that was made by looking at these rows."""

    how: Literal["stopping", "pick", "search"]
    rows: Rows
    place: Place
    script: str
    earlier: int  # how many scores came before it
    estimator: str = ""


class Trace:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.target = settings, settings.target
        self.script = ""
        self.place = Place(Location("", 0))
        self.branch: object = None
        self.saved: dict[str, Value] = {}  # tables that the code writes, by file name
        self.used: set[Taint] = set()  # cuts that are more than a display
        self.shown: Taints = frozenset()  # the last choice of columns that the code spelt out
        self.validated: set[Place | None] = set()  # selectors in a cross-validated pipeline
        self.exposures: list[Exposure] = []
        self.tested: set[Location] = set()  # steps that were put to rows that they had not seen
        self.leaks: set[Taint] = set()  # the target or the future among a model's inputs
        self.shuffles: list[tuple[Taint, Rows, Place]] = []
        self.importances: list[tuple[Value, bool, Place]] = []  # the model; on fitted rows?
        self.training_scores: list[tuple[str, Value, Place]] = []
        self.scores: list[Score] = []
        self.tunings: list[Tuning] = []
        self.held_out = False  # some score is, or may be, on held-out rows
        self.trains = False  # some rows are split, or a model is fitted
        self.unread: list[tuple[str, Place]] = []

    def taint(self, cause: Cause, what: str, seen: Rows, column: str | None = None) -> Taint:
        return Taint(cause, what, seen, self.place, column)

    def skip(self, what: str, at: Location) -> None:
        """Some code was not read. It may be the code that holds rows out."""
        self.held_out = True
        self.unread.append((what, Place(at)))

    def use(self, taints: Iterable[Taint]) -> None:
        self.used.update(taint for taint in taints if taint.ranks_by)

    def copied_by_hand(self, table: Value) -> Taints:
        """Columns are listed after a choice was only shown, so the list is taken to be a copy."""
        applied = self.used.union(each.taint for each in self.exposures)
        shown, self.shown = self.shown - applied, frozenset()
        at = self.place.location
        return frozenset(
            each.but(what=f"{each.what}, which the list {on(at, each.place)} follows,")
            for each in shown
            if rows.within(table.rows, each.rows)
        )

    def export(self, table: Value) -> None:
        """The table leaves the code, so only the config can say which columns are features."""
        listed = self.settings.features or ()
        self.leaks.update(t for t in caused(table.taints, "target", "future") if t.column in listed)

    def validate(self, estimator: Value) -> None:
        """The estimator, with any selector in it, is fitted anew in each fold."""
        self.validated |= {taint.maker for taint in estimator.learns}

    def hold_out(self, table: Value, event: str, *, tuning: bool, shuffled: bool) -> None:
        """Some of the table's rows are held out by a split or by cross-validation."""
        self.trains = True
        self.use(table.taints)
        for taint in caused(table.taints, *FITTED):
            if rows.shares(table.rows, taint.rows, shuffled=shuffled):
                how = f"all rows, before the {event} {on(self.place.location, taint.place)}"
                self.exposures.append(Exposure(taint, how, tuning))
        if shuffled:
            self.shuffle(table)

    def shuffle(self, table: Value) -> None:
        self.shuffles += [(each, table.rows, self.place) for each in caused(table.taints, "series")]

    def train(self, table: Value, labels: Value) -> None:
        """A model is fitted on the table, which may be one side of an earlier split."""
        self.trains = True
        self.use(table.taints)
        for taint in caused(table.taints, *FITTED):
            for side in rows.sides(table.rows):
                whole = table.rows[: table.rows.index(side)]
                if rows.shares(whole, taint.rows, shuffled=side.shuffled):
                    how = f"all rows, with those held out {on(side.location, taint.place)}"
                    self.exposures.append(Exposure(taint, how, tuning=True))
        self.leaks |= caused(table.taints, "future")
        if caused(table.taints, "series"):
            self.leaks |= caused(table.taints, "backfill")
        # Beside a later row's target, this row's is a sound feature.
        if table.rows == labels.rows and not caused(labels.taints, "future"):
            versions = {taint.rows for taint in caused(labels.taints, *OWN_TARGET)}
            for taint in caused(table.taints, *OWN_TARGET):
                if taint.rows in versions:
                    self.leaks.add(taint.but(place=self.place) if taint.cause == "label" else taint)

    def expose(self, predictions: Value) -> None:
        """These rows are held out from the model, so no step should have seen them."""
        fit, held = predictions.fit, predictions.rows
        trained = fit.taints if fit else frozenset()
        at = next((s.location for s in rows.sides(held)[::-1] if s.test), None)
        for taint in caused(predictions.taints | trained, *FITTED):
            both = bool(fit and rows.within(fit.rows, taint.rows))
            if rows.within(held, taint.rows) and (both or taint.cause != "oversampling"):
                which = "all rows, with those" if both else "the rows"
                event = "held out" if at else "that are predicted"
                how = f"{which} {event} {on(at or self.place.location, taint.place)}"
                self.exposures.append(Exposure(taint, how, tuning=both))

    def tune(self, how: Literal["stopping", "pick", "search"], seen: Rows, name: str = "") -> None:
        self.tunings.append(Tuning(how, seen, self.place, self.script, len(self.scores), name))

    def pick(self, scores: Value) -> None:
        """The best is taken. That is what folds are for, so theirs do not count."""
        if scores.kind in (Kind.SCORE, Kind.SCORES) and not any(
            side.fold for side in rows.sides(scores.rows)
        ):
            self.tune("pick", scores.rows)


def on(at: Location, origin: Place) -> str:
    """Where `at` is, for a message about `origin`."""
    if at.path != origin.location.path:
        return f"at {at}"
    return f"in cell {at.cell}" if at.cell != origin.location.cell else f"on line {at.line}"
