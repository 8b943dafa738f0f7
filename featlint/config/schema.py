"""The keys of featlint.yaml."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from featlint.core.findings import Location
from featlint.core.result import Task

Share = Annotated[float, Meta(gt=0, lt=1)]


class Section(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Split(Section):
    method: Literal["random", "group", "time", "column", "files", "cv", "none"] = "none"
    test_size: Share = 0.2
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    stratify: bool = False
    column: str | None = None
    test: str | None = None
    folds: Annotated[int, Meta(ge=2, le=20)] = 5


class SelectionStep(Section):
    method: Literal[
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
    threshold: Annotated[float, Meta(ge=0)] | None = None
    top_k: Annotated[int, Meta(ge=1)] | None = None
    fitted_on: Literal["train", "all", "test"] = "train"
    scored_on: Literal["holdout", "train"] = "holdout"


class Model(Section):
    """One of `class` (with `params`), `factory` and `path`."""

    class_: str | None = field(default=None, name="class")
    params: dict[str, Any] = {}
    factory: str | None = None
    path: str | None = None


class Read(Section):
    """Overrides for what the readers guess."""

    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    encoding: str | None = None
    header_row: Annotated[int, Meta(ge=1)] | None = None
    sheet: str | None = None
    missing: list[str] | None = None
    dates: dict[str, str] = {}


class Waiver(Section, kw_only=True):
    rule: str
    features: list[str] = []
    reason: str
    by: str
    expires: date


class Settings(Section, kw_only=True):
    """The file's content, with `features: {from: ...}` already resolved to a list."""

    data: str = ""
    target: str
    task: Task | None = None
    positive: str | None = None
    metric: str | None = None
    time: str | None = None
    group: str | None = None
    weight: str | None = None
    features: list[str] | None = None
    exclude: list[str] = []
    unavailable: list[str] = []
    categorical: list[str] = []
    read: Read = field(default_factory=Read)
    split: Split = field(default_factory=Split)
    selection: list[SelectionStep] = []
    model: Model | None = None
    code: list[str] = []
    rules: dict[str, dict[str, Any]] = {}  # the engine checks these against each rule's options
    waivers: list[Waiver] = []
    baseline: str | None = None
    templates: str | None = None


class Config(Struct, kw_only=True):
    """Settings, and where each came from."""

    settings: Settings
    path: Path | None = None  # None for `check DATA --target` and for keywords in the API
    folder: Path = Path()  # relative paths start here
    declared: bool = True  # False when there is no config, so that no split could be declared
    # Keys are paths such as ("split", "method") and ("waivers", 0); a feature's is ("features", name).
    lines: dict[tuple[str | int, ...], Location] = {}

    def where(self, *key: str | int) -> Location | None:
        """The line of this key, or else of the nearest key that encloses it."""
        found = (self.lines.get(key[:length]) for length in range(len(key), -1, -1))
        return next(filter(None, found), None)
