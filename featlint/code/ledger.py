"""Records what the code does with its values, and judges that once every file is read."""

from typing import Any, NamedTuple

from featlint.code.values import Kind, Lesson, Place, Rows, Value, sides, within
from featlint.core.findings import Location
from featlint.core.practices import Practice


class Exposure(NamedTuple):
    """A lesson learnt from rows that are held out somewhere."""

    lesson: Lesson
    how: str
    tuning: bool  # the held-out rows may only serve to tune a model


class Ledger:
    def __init__(self) -> None:
        self.filters: list[Lesson] = []
        self.validated: set[Place | None] = set()  # selectors in a cross-validated pipeline
        self.exposures: list[Exposure] = []
        self.tested: set[Location] = set()  # lessons that were put to rows that they had not seen
        self.importances: list[tuple[Value, bool, Place]] = []  # the model; on fitted rows?
        self.training_scores: list[tuple[str, Place]] = []
        self.held_out = False  # some score is, or may be, on held-out rows
        self.unread: list[tuple[str, Place]] = []

    def skip(self, cause: str, at: Location) -> None:
        """A cell does not parse. It may be the one that holds rows out."""
        self.held_out = True
        self.unread.append((cause, Place(at, frozenset())))

    def use(self, value: Value) -> None:
        """The value goes into a model or a file, so a cut behind it is more than a display."""
        if value.kind in (Kind.OTHER, Kind.CHOICE):
            self.filters += [lesson for lesson in value.lessons if lesson.correlation]

    def validate(self, estimator: Value) -> None:
        """The estimator, with any selector in it, is fitted anew in each fold."""
        self.validated |= {lesson.maker for lesson in estimator.learns}

    def hold_out(self, table: Value, event: str, at: Location, *, tuning: bool) -> None:
        """Some of the table's rows are held out by a split or by cross-validation."""
        self.use(table)
        for lesson in table.lessons:
            if within(table.rows, lesson.rows):
                how = f"all rows, before the {event} {_on(at, lesson)}"
                self.exposures.append(Exposure(lesson, how, tuning))

    def train(self, table: Value) -> None:
        """A model is fitted on the table, which may be one side of an earlier split."""
        self.use(table)
        for lesson in table.lessons:
            if within(table.rows, lesson.rows) and (later := sides(table.rows[len(lesson.rows) :])):
                how = f"all rows, with those held out {_on(later[0].location, lesson)}"
                self.exposures.append(Exposure(lesson, how, tuning=True))

    def predict(self, table: Value) -> None:
        last = sides(table.rows)[-1:]
        for lesson in table.lessons:
            if last and last[0].test and sides(lesson.rows)[-1:] == last:
                how = f"the rows held out {_on(last[0].location, lesson)}"
                self.exposures.append(Exposure(lesson, how, tuning=False))

    def score(self, predictions: Value, what: str, place: Place) -> None:
        if predictions.kind is Kind.SEEN:
            self.training_scores.append((what, place))
            return
        self.held_out = True
        for lesson in predictions.lessons:
            if not within(predictions.rows, lesson.rows):
                self.tested.add(lesson.place.location)

    def practices(self) -> list[Practice]:
        """One practice of a kind for a statement, however often it is reached."""
        found: dict[tuple[Any, ...], Practice] = {}

        def add(kind: Any, what: str, place: Place) -> None:
            at = place.location
            key = (at.path, at.cell or 0, at.line, kind)
            # A helper's statement is excused only if every call that reaches it is.
            if key not in found or len(place.ignored) < len(found[key].ignored):
                found[key] = Practice(kind, what, at, place.ignored)

        filters = [lesson for lesson in self.filters if lesson.maker not in self.validated]
        for lesson in sorted(filters, key=lambda lesson: lesson.what):
            what = f"{lesson.what} keeps columns by their correlation with the target"
            add("correlation-filter", what, lesson.place)
        for lesson, how, tuning in self.exposures:
            # Choosing and tuning on the same rows is sound while other rows give the score.
            if lesson.place.location not in self.tested and not (tuning and _trains(lesson.rows)):
                add("fit-before-split", f"{lesson.what} is fitted on {how}", lesson.place)
        compared = [model for model, seen, _ in self.importances if not seen]
        for model, _, place in self.importances:
            if model not in compared:
                what = "permutation importance is scored on rows that the model was fitted on"
                add("importance-on-train", what, place)
        if not self.held_out:
            for what, place in self.training_scores:
                what += " is measured on the rows that the model was fitted on, and no score is"
                add("no-holdout", f"{what} held out", place)
        for cause, place in self.unread:
            add("unread", f"this cell was not checked, since it is not Python: {cause}", place)
        return [found[key] for key in sorted(found)]


def _trains(rows: Rows) -> bool:
    return any(not side.test for side in sides(rows))


def _on(at: Location, lesson: Lesson) -> str:
    elsewhere = at.cell != lesson.place.location.cell
    return f"in cell {at.cell}" if elsewhere else f"on line {at.line}"
