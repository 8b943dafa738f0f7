"""The boosters' own model objects, with the methods of a fitted scikit-learn estimator."""

import json
from inspect import signature
from typing import Any

import numpy as np

from featlint.data.dataset import Array
from featlint.models.flatten.xgboost import best_rounds

# The saved parameters that shape the trees. The others describe the machine and its files.
LIGHTGBM_KEPT = (
    "boosting data_sample_strategy num_leaves max_depth learning_rate min_data_in_leaf "
    "min_sum_hessian_in_leaf bagging_fraction pos_bagging_fraction neg_bagging_fraction "
    "bagging_freq feature_fraction feature_fraction_bynode extra_trees max_delta_step lambda_l1 "
    "lambda_l2 linear_lambda min_gain_to_split drop_rate max_drop skip_drop top_rate other_rate "
    "min_data_per_group max_cat_threshold cat_l2 cat_smooth max_cat_to_onehot monotone_constraints "
    "path_smooth linear_tree max_bin min_data_in_bin use_missing zero_as_missing is_unbalance "
    "scale_pos_weight sigmoid boost_from_average alpha tweedie_variance_power objective seed "
    "num_class"
)
CATBOOST_KEPT = (
    "depth learning_rate l2_leaf_reg loss_function rsm subsample bootstrap_type border_count "
    "bagging_temperature random_strength random_seed grow_policy min_data_in_leaf nan_mode "
    "one_hot_max_size boosting_type auto_class_weights scale_pos_weight max_leaves"
)


class Native:
    """`template` is an unfitted estimator with the same parameters, if they were saved."""

    library: str
    names: list[str] | None
    n_features_in_: int
    classes: int  # 0 for regression
    template: Any = None

    def predict(self, x: Any) -> Array:
        raise NotImplementedError

    @property
    def classes_(self) -> Array:
        return np.arange(self.classes)

    def predict_proba(self, x: Any) -> Array:
        chances = self.predict(x)
        return np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances


class LightGBM(Native):
    library = "lightgbm"

    def __init__(self, booster: Any) -> None:
        import lightgbm

        # Read from text, a booster has its parameters under their main names.
        self.booster_ = booster = lightgbm.Booster(model_str=booster.model_to_string())
        self.names, self.n_features_in_ = booster.feature_name(), booster.num_feature()
        objective = booster.dump_model(num_iteration=1).get("objective", "").partition(" ")[0]
        outputs = booster.num_model_per_iteration()
        self.classes = 2 if objective in ("binary", "cross_entropy") else outputs * (outputs > 1)
        saved = booster.params or booster._get_loaded_param()  # early versions leave it empty
        params = {name: saved[name] for name in LIGHTGBM_KEPT.split() if name in saved}
        if objective and params and "=" not in str(params):
            kind = lightgbm.LGBMClassifier if self.classes else lightgbm.LGBMRegressor
            self.template = kind(n_estimators=booster.current_iteration(), **params)

    def predict(self, x: Any) -> Array:
        return self.booster_.predict(x, num_threads=1)


class XGBoost(Native):
    library = "xgboost"

    def __init__(self, booster: Any) -> None:
        self.booster = booster.copy()
        self.booster.set_param("nthread", 1)
        self.names, self.n_features_in_ = booster.feature_names, booster.num_features()
        learner = json.loads(booster.save_config())["learner"]
        binary = learner["objective"]["name"].startswith("binary:")
        self.classes = 2 if binary else int(learner["learner_model_param"]["num_class"])

    def get_booster(self) -> Any:
        return self.booster

    def predict(self, x: Any) -> Array:
        from scipy.special import expit, softmax
        from xgboost import DMatrix

        booster = best_rounds(self.booster)
        # A linear booster has no `inplace_predict`, and some objectives predict labels.
        rows = DMatrix(x, feature_types=booster.feature_types, enable_categorical=True, nthread=1)
        output = booster.predict(rows, output_margin=self.classes > 0, validate_features=False)
        if not self.classes:
            return output
        return expit(output) if output.ndim == 1 else softmax(output, axis=1)


class CatBoost(Native):
    library = "catboost"

    def __init__(self, model: Any) -> None:
        import catboost

        self.model = model
        self.names, self.n_features_in_ = model.feature_names_, len(model.feature_names_)
        self.classes = len(model.classes_)
        saved = model.get_all_params()
        kind = catboost.CatBoostClassifier if self.classes else catboost.CatBoostRegressor
        kept = set(CATBOOST_KEPT.split()) & set(signature(kind).parameters)
        params = {name: value for name, value in saved.items() if name in kept}
        if params.get("grow_policy") != "Lossguide":
            params.pop("max_leaves", None)
        if params:
            self.template = kind(iterations=model.tree_count_, **params)

    @property
    def classes_(self) -> Array:
        return np.asarray(self.model.classes_)

    def predict(self, x: Any) -> Array:
        if self.classes:
            return self.model.predict(x, prediction_type="Probability", thread_count=1)
        loss = str(self.model.get_all_params().get("loss_function"))
        kind = "Exponent" if loss.startswith(("Poisson", "Tweedie")) else "RawFormulaVal"
        return self.model.predict(x, prediction_type=kind, thread_count=1)
