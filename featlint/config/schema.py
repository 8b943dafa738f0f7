"""The keys of featlint.yaml. Their descriptions go into the JSON Schema."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from featlint.config import addresses
from featlint.core.findings import Location
from featlint.core.result import TaskKind

Share = Annotated[float, Meta(gt=0, lt=1)]
Count = Annotated[int, Meta(ge=1)]
Seed = Annotated[int, Meta(ge=0, lt=2**32)]
Text = Annotated[str, Meta(min_length=1)]
Length = str | None
SplitMethod = Literal["random", "group", "time", "column", "files", "cv", "none"]
SelectionMethod = Literal[
    "correlation",
    "pairwise_correlation",
    "mutual_information",
    "mrmr",
    "lasso",
    "permutation",
    "shap",
    "boruta",
    "stability",
    "manual",
]


def doc(text: str) -> Meta:
    return Meta(description=text)


class Section(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Query(Section, kw_only=True, dict=True):
    """A table that a database gives. It needs --trust-code."""

    sql: Annotated[Text, doc("One SELECT statement, or its `.sql` file.")]
    connection: Annotated[str, doc("A URL, or a DuckDB or SQLite file; ${VAR} works.")] = ""

    def __post_init__(self) -> None:
        # Only fields are encoded, so a password can reach no result, lock or cache.
        vars(self)["address"] = self.connection
        self.connection = addresses.redacted(self.connection)

    @property
    def address(self) -> str:
        """The connection with its password. A pickled copy has lost that."""
        return vars(self).get("address", self.connection)

    def __str__(self) -> str:
        source = self.sql if addresses.is_file(self.sql) else "the query"
        return f"{source} on {self.connection}" if self.connection else source


class Split(Section):
    method: Annotated[SplitMethod, doc("How the test rows are chosen.")] = "none"
    test_size: Annotated[Share, doc("The share that is held out.")] = 0.2
    seed: Annotated[Seed, doc("The `random_state` of the split.")] = 0
    stratify: Annotated[bool, doc("Keep each class's share in both parts.")] = False
    column: Annotated[str | None, doc("For `column`: the column that says train or test.")] = None
    test: Annotated[str | Query | None, doc("For `files`: the table of test rows.")] = None
    gap: Annotated[Length, doc("For `time`: training rows this close to the test rows go.")] = None
    folds: Annotated[int, Meta(ge=2, le=20), doc("For `cv`: the number of folds.")] = 5


class SelectionStep(Section):
    method: Annotated[SelectionMethod, doc("How this step chose features.")]
    threshold: Annotated[Annotated[float, Meta(ge=0)] | None, doc("The cut-off.")] = None
    top_k: Annotated[Count | None, doc("How many features were kept.")] = None
    fitted_on: Annotated[Literal["train", "all", "test"], doc("The rows it saw.")] = "train"
    scored_on: Annotated[Literal["holdout", "train"], doc("Where it was scored.")] = "holdout"


class FeatureFile(Section):
    """A feature list that lives in another file."""

    from_: Annotated[Text, doc("A YAML, JSON or TOML file, or one name a line.")] = field(
        name="from"
    )
    key: Annotated[str | None, doc("The list's dotted key, such as `train.features`.")] = None


class Model(Section):
    """One of `class` (with `params`), `factory` and `path`."""

    class_: Annotated[str | None, doc("The dotted name of an estimator class.")] = field(
        default=None, name="class"
    )
    params: Annotated[dict[str, Any], doc("The estimator's parameters.")] = {}
    factory: Annotated[str | None, doc("Your function that makes it; needs --trust-code.")] = None
    path: Annotated[str | None, doc("A fitted model's file, or an MLflow folder or URI.")] = None


class Read(Section):
    """Overrides for what the readers guess."""

    separator: Annotated[str | None, doc("The character between cells.")] = None
    decimal: Annotated[str | None, doc("The decimal mark.")] = None
    thousands: Annotated[str | None, doc("The thousands mark.")] = None
    encoding: Annotated[str | None, doc("The text encoding, such as `cp1252`.")] = None
    header_row: Annotated[Count | None, doc("The row with the column names, from 1.")] = None
    sheet: Annotated[str | None, doc("The sheet of a workbook.")] = None
    missing: Annotated[list[str] | None, doc("The words that mean a missing value.")] = None
    dates: Annotated[dict[str, str], doc("A `strptime` format for each date column.")] = {}
    numbers: Annotated[list[str], doc("Columns that are numbers, whatever they look like.")] = []


class Waiver(Section, kw_only=True):
    rule: Annotated[Text, doc("The rule whose finding is accepted.")]
    features: Annotated[list[str], doc("The columns that the finding names.")] = []
    reason: Annotated[Text, doc("Why it is acceptable.")]
    by: Annotated[Text, doc("Who accepts it.")]
    expires: Annotated[date, doc("The last day on which the waiver holds.")]

    @property
    def expired(self) -> bool:
        return self.expires < date.today()


class Available(Section, kw_only=True):
    """A person's statement that features are known when the prediction is made."""

    features: Annotated[list[str], Meta(min_length=1), doc("Names or patterns; * works.")]
    reason: Annotated[Text, doc("How you know.")]
    by: Annotated[Text, doc("Who says so.")]


class Serving(Section, kw_only=True):
    table: Annotated[Text | Query, doc("Rows as the model gets them in use.")] = field(name="data")
    key: Annotated[list[str], doc("Columns that identify a row in both tables.")] = []

    @property
    def data(self) -> str:
        """As results show it."""
        return str(self.table)


class BuildSource(Section, kw_only=True):
    data: Annotated[Text | Query, doc("The source's table.")]
    time: Annotated[str | None, doc("A row is known from this column's moment on.")] = None
    known_at: Annotated[dict[str, str], doc("For a cell that comes later: its own moment.")] = {}


class Build(Section, kw_only=True):
    """How the table is made: one of `function`, `sql` and `command`. It needs --trust-code."""

    function: Annotated[str | None, doc("`file.py:name`; it takes each source as a keyword.")] = (
        None
    )
    sql: Annotated[str | None, doc("A file for DuckDB; each source is a view.")] = None
    command: Annotated[str | None, doc("It reads the sources' files, and writes `data`.")] = None
    key: Annotated[list[str], Meta(min_length=1), doc("Columns that identify a row of the table.")]
    sources: Annotated[dict[str, BuildSource], doc("The tables that it reads, by name.")]
    timeout: Annotated[Count, doc("The seconds that one build may take.")] = 600


class Settings(Section, kw_only=True):
    """The file's content, with `features: {from: ...}` already resolved to a list."""

    data: Annotated[str | Query, doc("The table: a path, a URL or a query; ${VAR} works.")] = ""
    target: Annotated[str, doc("The column to predict.")]
    task: Annotated[TaskKind | None, doc("Inferred from the target if left out.")] = None
    positive: Annotated[str | None, doc("The positive class of a binary target.")] = None
    metric: Annotated[str | None, doc("The name of a scikit-learn scorer.")] = None
    time: Annotated[str | None, doc("The column that orders rows in time.")] = None
    horizon: Annotated[Length, doc("A target is known this long after its `time`, as in 30d.")] = (
        None
    )
    group: Annotated[str | None, doc("The column that ties rows together.")] = None
    weight: Annotated[str | None, doc("The column of row weights.")] = None
    features: Annotated[list[str] | None, doc("The columns in use; by default all.")] = None
    exclude: Annotated[list[str], doc("Columns that are not candidates.")] = []
    unavailable: Annotated[list[str], doc("Columns unknown at prediction time; * works.")] = []
    moment: Annotated[str | None, doc("When the prediction is made, in words.")] = None
    available: Annotated[list[Available], doc("Features known at prediction time.")] = []
    serving: Annotated[Serving | None, doc("Rows logged at prediction time.")] = None
    build: Annotated[Build | None, doc("How the table is made, to replay it.")] = None
    keep: Annotated[list[str], doc("Features that no advice drops, unless they leak.")] = []
    protected: Annotated[list[str], doc("Not features; featlint looks for stand-ins.")] = []
    descriptions: Annotated[dict[str, str], doc("What each column means, for the report.")] = {}
    categorical: Annotated[list[str], doc("Columns whose numbers are codes.")] = []
    read: Annotated[Read, doc("How to read the file.")] = field(default_factory=Read)
    split: Annotated[Split, doc("Which rows are held out.")] = field(default_factory=Split)
    selection: Annotated[list[SelectionStep], doc("How the features were chosen.")] = []
    model: Annotated[Model | None, doc("Your model; by default a reference model.")] = None
    code: Annotated[list[str], doc("Scripts and notebooks to read; they are never run.")] = []
    # The engine checks these against each rule's options.
    rules: Annotated[dict[str, dict[str, Any]], doc("Each rule's severity and options.")] = {}
    waivers: Annotated[list[Waiver], doc("Findings that a person has accepted.")] = []
    baseline: Annotated[str | None, doc("A saved JSON result whose findings do not count.")] = None
    templates: Annotated[str | None, doc("A folder that overrides the report's templates.")] = None


class Config(Struct, kw_only=True):
    """Settings, and where each came from."""

    settings: Settings
    path: Path | None = None  # None for `check DATA --target` and for keywords in the API
    bases: list[Path] = []  # the files that it extends, the nearest first
    folder: Path = Path()  # relative paths start here
    declared: bool = True  # False when there is no config, so that no split could be declared
    feature_file: FeatureFile | None = None  # where `settings.features` was read, if not here
    # Keys are paths such as ("split", "method"), ("waivers", 0) and ("features", name).
    lines: dict[tuple[str | int, ...], Location] = {}
    # Python objects that stand in for a key's text, such as a frame for a source's path.
    given: dict[tuple[str, ...], Any] = {}

    @property
    def build(self) -> Build:
        """For code that runs only if there is one."""
        assert self.settings.build
        return self.settings.build

    def where(self, *key: str | int) -> Location | None:
        """The line of this key, or else of the nearest key that encloses it."""
        found = (self.lines.get(key[:length]) for length in range(len(key), -1, -1))
        return next(filter(None, found), None)
