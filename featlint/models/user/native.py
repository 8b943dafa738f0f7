"""The boosters' own model objects, which lack scikit-learn's interface."""

import json
from inspect import signature
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from featlint.models.flatten.xgboost import best_rounds
from featlint.stats import Array

LOGISTIC = {"binary", "cross_entropy", "xentropy", "reg:logistic", "binary:logistic"}
# The saved parameters that shape the trees. The others describe the machine and its files.
LIGHTGBM_KEPT = (
    "boosting data_sample_strategy num_leaves max_depth learning_rate min_data_in_leaf "
    "min_sum_hessian_in_leaf bagging_fraction pos_bagging_fraction neg_bagging_fraction "
    "bagging_freq feature_fraction feature_fraction_bynode extra_trees max_delta_step lambda_l1 "
    "lambda_l2 linear_lambda min_gain_to_split drop_rate max_drop skip_drop top_rate other_rate "
    "min_data_per_group max_cat_threshold cat_l2 cat_smooth max_cat_to_onehot monotone_constraints "
    "monotone_constraints_method monotone_penalty interaction_constraints feature_contri "
    "path_smooth linear_tree max_bin min_data_in_bin use_missing zero_as_missing is_unbalance "
    "scale_pos_weight sigmoid boost_from_average alpha tweedie_variance_power objective seed "
    "num_class poisson_max_delta_step categorical_feature"
)
CATBOOST_KEPT = (
    "depth learning_rate l2_leaf_reg loss_function rsm subsample bootstrap_type border_count "
    "bagging_temperature random_strength random_seed grow_policy min_data_in_leaf nan_mode "
    "one_hot_max_size boosting_type auto_class_weights class_weights monotone_constraints "
    "feature_weights ignored_features max_leaves"
)


class Native:
    """`predict` gives the target, or probabilities: one a row for two classes."""

    library: str
    feature_names_in_: list[str] | None
    n_features_in_: int
    classes_: Array  # empty for regression
    objective: str = ""
    template: Any = None  # an unfitted estimator with the same parameters, if they were saved


class LightGBM(Native):
    library = "lightgbm"

    def __init__(self, booster: Any, classify: bool) -> None:
        import lightgbm

        # Read from a file, a booster has its parameters under their main names.
        with TemporaryDirectory() as folder:
            booster.save_model(path := f"{folder}/model.txt")
            self.booster_ = booster = lightgbm.Booster(model_file=path)
        self.feature_names_in_, self.n_features_in_ = booster.feature_name(), booster.num_feature()
        self.objective = booster.dump_model(num_iteration=1).get("objective", "").partition(" ")[0]
        outputs = booster.num_model_per_iteration()
        self.classes_ = np.arange(2 if self.objective in LOGISTIC else outputs * (outputs > 1))
        params = {
            name: booster.params[name] for name in LIGHTGBM_KEPT.split() if name in booster.params
        }
        if self.objective and params and "=" not in str(params):
            kind = lightgbm.LGBMClassifier if classify else lightgbm.LGBMRegressor
            self.template = kind(n_estimators=booster.current_iteration(), **params)

    def predict(self, x: Any) -> Array:
        return self.booster_.predict(x, num_threads=1)


class XGBoost(Native):
    library = "xgboost"

    def __init__(self, booster: Any) -> None:
        self.booster = booster.copy()
        # An estimator predicts with its best round, and a Booster with all that it has.
        if booster.attr("scikit_learn"):
            self.booster = best_rounds(self.booster)
        self.booster.set_attr(best_iteration=None)
        self.booster.set_param("nthread", 1)
        self.feature_names_in_, self.n_features_in_ = booster.feature_names, booster.num_features()
        learner = json.loads(booster.save_config())["learner"]
        self.objective = learner["objective"]["name"]
        outputs = int(learner["learner_model_param"]["num_class"])
        self.classes_ = np.arange(2 if self.objective.startswith("binary:") else outputs)

    def get_booster(self) -> Any:
        return self.booster

    def predict(self, x: Any) -> Array:
        from xgboost import DMatrix

        raw = self.objective in ("binary:logitraw", "multi:softmax")  # these give no probabilities
        rows = DMatrix(x, enable_categorical=True, nthread=1)
        output = self.booster.predict(rows, output_margin=raw, validate_features=False)
        return output if not raw else expit(output) if output.ndim == 1 else softmax(output, axis=1)


class CatBoost(Native):
    library = "catboost"

    def __init__(self, model: Any) -> None:
        import catboost

        self.model, self.classes_, saved = model, np.asarray(model.classes_), model.get_all_params()
        self.feature_names_in_, self.n_features_in_ = (
            model.feature_names_,
            len(model.feature_names_),
        )
        self.objective = str(saved.get("loss_function"))
        kind = catboost.CatBoostClassifier if len(self.classes_) else catboost.CatBoostRegressor
        kept = set(CATBOOST_KEPT.split()) & set(signature(kind).parameters)
        kept -= set() if saved.get("grow_policy") == "Lossguide" else {"max_leaves"}
        kept -= {
            "auto_class_weights" if saved.get("auto_class_weights") == "None" else "class_weights"
        }
        if params := {name: value for name, value in saved.items() if name in kept}:
            categories = model.get_cat_feature_indices() or None
            self.template = kind(iterations=model.tree_count_, cat_features=categories, **params)

    def predict(self, x: Any) -> Array:
        kind = "Exponent" if self.objective.startswith(("Poisson", "Tweedie")) else "RawFormulaVal"
        kind = "Probability" if len(self.classes_) else kind
        return self.model.predict(x, prediction_type=kind, thread_count=1)
