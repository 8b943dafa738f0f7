"""Models, selectors, encoders and scalers: what each is, when it is made."""

import re
from functools import cache

from featlint.code.call import Call
from featlint.code.taints import Taint
from featlint.code.values import INHERITED, Kind, Trait, Value, collection

LINEAR_TESTS = ("f_regression", "r_regression", "f_classif")
TREES = re.compile(r"Forest|Tree|Boost|XGB|LGBM")
EARLY_STOPPING = ("early_stopping_rounds", "early_stopping_round", "od_wait", "save_best_only")
ROLES = {
    "univariate": r"Select(KBest|Percentile|Fpr|Fdr|Fwe)|GenericUnivariateSelect",
    "selector": r"RFE|\w*RFECV|SelectFromModel|(Sequential|Exhaustive)FeatureSelector|Boruta\w*"
    r"|SelectBy\w+|RecursiveFeature\w+|ProbeFeatureSelection|MRMR|ReliefF|(Multi)?SURF(star)?"
    r"|\w+SelectionCV|StabilitySelection|PowerShap|BoostARoota|Leshy|GrootCV|FeatureWiz"
    r"|LinearDiscriminantAnalysis",
    "encoder": r"(Target|Mean|WOE|WoE|CatBoost|LeaveOneOut|MEstimate|JamesStein|GLMM)Encoder",
    # Not `OneHotEncoder` and its kin: the list of categories is no statistic.
    "preprocessor": r"(Standard|MinMax|MaxAbs|Robust)Scaler|\w*Imputer|\w*PCA|TruncatedSVD|NMF"
    r"|FastICA|TSNE|UMAP|(Power|Quantile|Tfidf)Transformer|(Tfidf|Count)Vectorizer"
    r"|KBinsDiscretizer|Winsorizer|(Count|CountFrequency)Encoder",
    "pipeline": r"Pipeline|FeatureUnion|make_(pipeline|union)",
    "columns": r"ColumnTransformer|make_column_transformer|DataFrameMapper",
    "search": r"\w+SearchCV",
    "model": r"\w*(Classifier|Regressor|Regression|NB|SVC|SVR)|Ridge|Lasso|ElasticNet|Sequential",
    "cellwise": r"(OneHot|Ordinal|Label)Encoder|Normalizer|PolynomialFeatures"
    r"|\w*(SMOTE|Sampler)\w*",
}
_ROLE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in ROLES.items()))


@cache
def role(name: str) -> str | None:
    found = _ROLE.fullmatch(name)
    return found and found.lastgroup


def construct(call: Call) -> Value:
    made, given, kind = Value(name=call.name), call.given, role(call.name)
    configure(made, call)
    if kind in ("pipeline", "columns"):
        held = collection(given, call.trace.target)
        made.learns, made.names = held.learns, held.names
        if kind == "columns" or not all(map(role, _steps(given))):
            made.having(Trait.PICKS_COLUMNS)
    elif kind == "search":
        estimator = call.arg(0, "estimator")
        call.trace.validate(estimator)
        made.fields["estimator"], made.names = estimator, estimator.names
        made.traits |= {Trait.SEARCH} | (call.arg(None, "cv").traits & {Trait.SHUFFLES})
    elif call.name == "PermutationImportance" and "cv" not in call.named:
        made.fields["estimator"] = call.arg(0, "estimator")
    elif kind == "preprocessor":
        constant = call.arg(None, "strategy").constant == "constant" or "Arbitrary" in call.name
        if not constant and "vocabulary" not in call.named:
            made.learns = frozenset({call.trace.taint("preprocessing", f"`{call.name}`", ())})
    elif kind in ("univariate", "selector", "encoder"):
        _supervised(call, made, kind)
    return made


def configure(model: Value, call: Call) -> None:
    """Take in the parameters of a constructor, of `set_params` or of `fit`."""
    for name, value in (*enumerate(call.args), *call.named.items()):
        model.traits |= value.traits & INHERITED
        if Trait.LOOPED in value.traits and name not in ("random_state", "seed"):
            model.having(Trait.LOOPED)
    if _stops_early(call.named) or call.name in ("EarlyStopping", "early_stopping"):
        model.having(Trait.STOPS_EARLY)


def mapping(made: Value) -> Value:
    """A dict, which may hold a model's parameters."""
    made.having(Trait.MAPPING)
    return made.having(Trait.STOPS_EARLY) if _stops_early(made.fields) else made


def _stops_early(parameters: dict[str, Value]) -> bool:
    found = (parameters[name] for name in EARLY_STOPPING if name in parameters)
    return any(value.kind is not Kind.NONE and value.constant is not False for value in found)


def _steps(values: list[Value]) -> list[str]:
    """The class of each step in a pipeline."""
    nested = [name for value in values if value.items for name in _steps(value.items)]
    return nested + [v.name for v in values if not v.items and v.constant is None]


def _supervised(call: Call, made: Value, kind: str) -> None:
    """Say what a new selector or encoder will learn when it is fitted."""
    place, first = call.trace.place, call.arg(0, "score_func", "estimator")
    taint = Taint("selection", f"`{call.name}`", (), place, maker=place)
    if kind == "univariate":
        default = not call.find(0, "score_func") and "**" not in call.named
        if default or first.name.endswith(LINEAR_TESTS):
            made.having(Trait.LINEAR)
            taint = taint.but(ranks_by="correlation")
        if call.arg(1, "k", "percentile").constant == ("all" if "KBest" in call.name else 100):
            return  # it keeps every column, and only ranks
    elif call.name in ("SelectFromModel", "RFE") and TREES.search(first.name):
        taint = taint if "importance_getter" in call.named else taint.but(ranks_by="impurity")
    names = call.arg(1, "cols", "variables")
    each = names.names if kind == "encoder" and names.complete else [None]
    made.learns = frozenset(taint.but(column=name) for name in each)
    if call.name == "SelectFromModel" and first.fit and call.flag("prefit"):
        made.fit, made.gives = first.fit, frozenset({taint.but(rows=first.fit.rows)})
