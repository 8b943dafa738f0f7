"""What happens when an estimator is fitted, applied or asked about its columns."""

from featlint.code import estimators, rankings, scores, splits
from featlint.code.call import Call, is_target
from featlint.code.rows import sides
from featlint.code.taints import caused
from featlint.code.trace import Trace
from featlint.code.values import Fit, Kind, Trait, Value

CHOSEN = frozenset(
    """support_ k_feature_names_ k_feature_idx_ ranking_ features_to_drop_ accepted keep_vars_
    top_features_ best_features_ get_support get_feature_names_out""".split()  # noqa: SIM905
)
WATCHED = ("eval_set", "evals", "valid_sets", "validation_data")


def method(call: Call, model: Value) -> Value | None:
    name, trace = call.name, call.trace
    if model.kind is not Kind.OTHER:
        return None
    if name in ("fit", "fit_transform", "transform", "inverse_transform"):
        table = call.arg(0, "X", "x")
        if model.name == "PermutationImportance":
            return importance(trace, model.fields.get("estimator", Value()), table)
        if name.startswith("fit"):
            packed = table.fields.get("label")
            labels = packed or call.arg(1, "y")
            _fit(call, model, table, labels, supervised=bool(packed) or call.supervised)
        return model if name == "fit" else _transform(call, model, table)
    if name.startswith("predict") or name in ("decision_function", "score", "evaluate"):
        table = splits.inputs(model, call.arg(0, "X", "x", "data"))
        predictions = scores.predict(model, table, trace)
        if name in ("score", "evaluate"):
            return scores.score(predictions, call.arg(1, "y"), f"`{name}`", trace)
        return predictions
    if name in CHOSEN:
        return attribute(model, name, trace)
    if name in ("set_output", "set_params"):
        estimators.configure(model, call)
        return model
    if name in ("fit_resample", "fit_sample"):
        return splits.fit_resample(call, model)
    if name == "split" and call.given and call.arg(0, "X").kind is Kind.OTHER:
        return splits.folds(call, model)
    return None


def attribute(model: Value, name: str, trace: Trace) -> Value | None:
    """What a fitted estimator says of the columns."""
    if name in ("best_score_", "cv_results_", "grid_scores_"):
        trace.held_out = True
    if model.fit is None or model.kind is not Kind.OTHER:
        return None
    if name in CHOSEN and (
        chosen := caused(Value(taints=model.gives).anonymous().taints, "selection")
    ):
        trace.shown = chosen
        return Value(Kind.CHOICE, taints=chosen)
    if name == "feature_importances_":
        return rankings.ranking(name, model.fit.rows, trace, "impurity")
    if name in ("scores_", "pvalues_", "pvalues", "coef_"):
        linear = Trait.LINEAR in model.traits
        return rankings.ranking(name, model.fit.rows, trace, "correlation" if linear else None)
    return model if name in ("best_estimator_", "estimator_") else None


def importance(trace: Trace, model: Value, table: Value) -> Value:
    trace.importances.append((model, scores.seen(table, model.fit), trace.place))
    return rankings.ranking("permutation_importance", table.rows, trace, None)


def dataset(call: Call) -> Value:
    """The containers of LightGBM, XGBoost and CatBoost."""
    return call.arg(0, "data").alike(fields={"label": call.arg(1, "label")})


def train(call: Call) -> Value:
    """`lightgbm.train` and `xgboost.train`."""
    model, table = Value(name=call.package), call.arg(1, "train_set", "dtrain")
    if len(call.args) > 3:  # the rows to watch come fourth in both
        call.named["evals"] = call.args[3]
    _fit(call, model, table, table.fields.get("label", Value()), supervised=True)
    return model


def regression(call: Call) -> Value:
    """A model of statsmodels, which gets its data before its `fit`."""
    model, labels, table = Value(name=call.name), call.arg(0, "endog"), call.arg(1, "exog")
    _fit(call, model, table, labels, supervised=is_target(labels, call.trace))
    return Value(fields={"fit": Value(function=lambda args, named: model)})


def _transform(call: Call, model: Value, table: Value) -> Value:
    if table.function or table.imported or table.constant:  # pandas has a `transform` too
        return model.alike()
    if call.name == "inverse_transform":
        return table.alike()
    known = estimators.role(model.name) in ("preprocessor", "encoder", "cellwise", "pipeline")
    if Trait.PICKS_COLUMNS in model.traits:
        table = splits.inputs(model, table)
    elif not known and not table.column:
        table = table.anonymous()
    return table.tainted(model.gives)


def _fit(call: Call, model: Value, table: Value, labels: Value, *, supervised: bool) -> None:
    trace, role = call.trace, estimators.role(model.name)
    if model.learns and model.fit and trace.branch not in (None, model.fit.branch):
        return  # such as `if not self.ready`, which would keep the first fit
    learns = model.learns if supervised else caused(model.learns, "preprocessing")
    model.gives = frozenset(
        t.but(rows=table.rows, place=trace.place.after(t.place)) for t in learns
    )
    if not supervised and not learns:
        model.fit = None
        return
    table = splits.inputs(model, table)
    estimator = model.fields.get("estimator", model).name
    model.fit = Fit(table.rows, table.column, table.taints, estimator, model.traits, trace.branch)
    if not supervised or call.name == "fit_transform" or role in ("preprocessor", "encoder"):
        return
    if role == "search":
        shuffled = Trait.SHUFFLES in model.traits
        trace.hold_out(table, "cross-validation", tuning=True, shuffled=shuffled)
        trace.tune("search", table.rows, estimator)
    elif role == "pipeline":
        trace.use(model.gives)
        if any(side.fold for side in sides(table.rows)):
            trace.validate(model)
    if role == "univariate" or (role == "selector" and "Discriminant" not in model.name):
        return
    if "validation_split" in call.named:
        trace.hold_out(table, "validation split", tuning=True, shuffled=False)
    # A class of the user's own may leave the target out by itself.
    own = role is None and model.name and call.name == "fit" and model.name[0].isupper()
    trace.train(table.without("label") if own else table, labels)
    _watch(call, model)


def _watch(call: Call, model: Value) -> None:
    watched = call.find(None, *WATCHED)
    if watched is None:
        return
    estimators.configure(model, call)
    # CatBoost keeps its best round by default.
    best = model.name.startswith("CatBoost") and call.default_or("use_best_model", True)
    if Trait.STOPS_EARLY in model.traits or best:
        if watched.items and (watched.items[0].items or "validation_data" not in call.named):
            watched = watched.items[-1]  # of several, the last decides
        call.trace.tune("stopping", (watched.items[0] if watched.items else watched).rows)
