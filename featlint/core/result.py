"""The result of one run. Its JSON form is this structure, field for field."""

from typing import Literal

from msgspec import Struct, field

from featlint.core.charts import Chart
from featlint.core.findings import Estimate, Finding, Severity
from featlint.core.proofs import Replay

Verdict = Literal["pass", "fail", "incomplete"]
TaskKind = Literal["binary", "multiclass", "regression"]
Kind = Literal["number", "date", "category"]
# not-applicable: nothing to judge. not-run: switched off, or this run lacks the evidence.
# not-assessed (too little data) and crashed make the verdict `incomplete`.
SkipStatus = Literal["not-applicable", "not-run", "not-assessed", "crashed"]
Timing = Literal[
    "confirmed",
    "not confirmed",
    "in question",
    "differs in serving",
    "suspected leak",
    "declared late",
    "proven leak",
]
StepStatus = Literal["ok", "partial", "unchecked", "waived", "question", "problem"]
STAND_IN = "reference model"  # featlint's own, which is scored where the user's cannot be


class Skipped(Struct):
    rule: str
    reason: str
    status: SkipStatus


class RuleOutcome(Struct):
    """How a rule ended, with the documentation that the formats show."""

    rule: str
    status: Literal["passed", "found"] | SkipStatus
    severity: Severity
    summary: str
    why: str


class Waived(Struct):
    """A finding that a person accepted, by a waiver or by a comment in code."""

    finding: Finding
    reason: str
    by: str | None = None
    expires: str | None = None


class FeatureRow(Struct, kw_only=True):
    """Every method's view of one candidate."""

    name: str
    used: bool
    kind: Kind
    status: str = ""  # why it is kept, cut or set aside
    description: str = ""
    timing: Timing | None = None
    confirmed_by: str | None = None  # who or what says that it is known in time
    confirmed_how: str = ""  # the reason that they gave
    missing: float = 0.0
    psi: float | None = None  # the population stability index, from training to test rows
    drifted: bool = False  # that is large, and beyond chance
    pearson: float | None = None
    spearman: float | None = None
    pearson_class: str | None = None  # of many classes, the one that the correlation is with
    spearman_class: str | None = None
    mutual_information: float | None = None
    permutation: Estimate | None = None
    shap: float | None = None
    selection_frequency: float | None = None
    if_added: Estimate | None = None  # for a cut column: its worth in a model of all candidates


class Carrier(Struct):
    """A feature that the score rests on, or twins that were shuffled together."""

    features: list[str]
    importance: Estimate


class Score(Struct):
    mean: float
    low: float
    high: float
    features: int
    model: str  # such as "reference model" or "refit of RandomForestRegressor"


class Scores(Struct, kw_only=True):
    """Scores on folds inside the training rows. Only `signoff` fills in `test`."""

    metric: str  # the scikit-learn scorer; higher is better
    label: str  # for people, such as "AUC"
    folds: str  # how they were cut, such as "5 random folds"
    configured: Score | None = None
    by_reference: Score | None = None  # the same list, if the reference model scored others
    without_leaks: Score | None = None
    confirmed: Score | None = None  # of the features that are confirmed as known in time
    recommended: Score | None = None
    all_candidates: Score | None = None  # suspected leaks left out
    test: Score | None = None


class DataSummary(Struct, kw_only=True):
    source: str
    target: str
    task: TaskKind
    positive: str | None = None
    rows: int  # with a target, before sampling
    train_rows: int
    test_rows: int
    candidates: int
    split: str  # in words
    sampling: str | None = None  # in words, if the models saw a sample
    guesses: list[str] = []  # sentences: what was inferred, and the key that overrides it
    unusable: dict[str, str] = {}  # column: why
    sha256: str = ""
    # The target in the training rows, estimated if they were sampled: rows by class, or its spread.
    classes: dict[str, int] = {}
    mean: float | None = None
    deviation: float | None = None
    test_cases: int | None = None  # at sign-off: scored test rows outside the commonest class


class ServingSummary(Struct):
    source: str
    rows: int
    matched: int  # compared with the row of the same key
    agree: list[str]  # the features that this confirms


class Provenance(Struct, kw_only=True):
    config: str | None = None
    config_sha256: str | None = None
    data_sha256: str | None = None
    model: str | None = None
    model_sha256: str | None = None
    commit: str | None = None  # with "+changes" if tracked files differ from it
    versions: dict[str, str] = {}
    seed: int = 0
    date: str = ""  # ISO; SOURCE_DATE_EPOCH overrides today
    command: str = ""


class TwinCut(Struct):
    """What keeping one of each pair above this association would do."""

    threshold: float
    removed: list[str]
    change: Estimate


class Step(Struct):
    """One of the eight steps of the sound workflow."""

    title: str
    status: StepStatus
    rules: list[str]  # the rules that judge it
    checked: list[str] = []  # what was shown to hold, a clause each
    unchecked: list[str] = []  # what nothing could show


class Change(Struct, kw_only=True):
    """What differs from a git revision."""

    revision: str
    added: list[str]
    removed: list[str]
    new: list[Finding]
    resolved: list[Finding]
    score: Estimate | None = None  # paired: now minus then, on today's rows
    note: str = ""


class Statement(Struct):
    features: list[str]
    reason: str
    by: str


class Declared(Struct, kw_only=True):
    """What the config says on its author's word. Paths are as written, with no variable's value."""

    moment: str | None = None
    available: list[Statement] = []
    unavailable: list[str] = []
    serving: str | None = None
    build: str | None = None
    horizon: str | None = None
    exclude: list[str] = []
    keep: list[str] = []
    protected: list[str] = []
    selection: list[dict[str, str | int | float]] = []  # each step's keys
    code: list[str] = []
    model: str | None = None  # such as "sklearn.linear_model.Ridge(alpha=2)"


class Result(Struct, kw_only=True):
    schema: int = 1
    verdict: Verdict
    fail_on: Severity = "error"
    findings: list[Finding] = []
    waived: list[Waived] = []
    known: list[Finding] = []  # also in the baseline, so they do not count
    skipped: list[Skipped] = []
    rules: list[RuleOutcome] = []
    features: list[FeatureRow] = []
    carriers: list[Carrier] = []  # those that matter beyond doubt, the most important first
    recommended: list[str] | None = None  # the feature list after all of the advice
    twin_cuts: list[TwinCut] = []
    scores: Scores | None = None
    data: DataSummary | None = None
    declared: Declared | None = None
    replay: Replay | None = None  # what was probed, and what could not be judged
    serving: ServingSummary | None = None
    notes: list[str] = []  # how the model was prepared, what was withheld, where answers came from
    workflow: list[Step] = []
    # Keys: permutation, shap, association, dependence, interactions. Only made for reports.
    charts: dict[str, list[Chart]] = {}
    change: Change | None = None
    blockers: list[str] | None = None  # set by `signoff`: what stops it, a sentence each
    loosened: list[str] = []  # set by `signoff`: thresholds and severities that the config changed
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def exit_code(self) -> int:
        return {"pass": 0, "fail": 1, "incomplete": 2}[self.verdict]
