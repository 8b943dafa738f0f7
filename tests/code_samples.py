"""A comment such as `# !filter !early` marks each line to be reported. No other may be."""

KINDS = {
    "filter": "correlation-filter",
    "early": "fit-before-split",
    "importance": "importance-on-train",
    "holdout": "no-holdout",
    "scaled": "preprocessing",
    "copies": "oversampling",
    "overlap": "overlap",
    "tuned": "tuning",
    "shuffled": "shuffled-series",
    "ahead": "look-ahead",
    "target": "target-in-feature",
    "unread": "unread",
}
START = """\
import numpy as np, pandas as pd
from scipy import stats
from sklearn.feature_selection import *
from sklearn.model_selection import cross_val_score, train_test_split
df = pd.read_csv("data.csv")
X, y = df.drop(columns="price"), df["price"]
model = Ridge()
"""
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)"
FIT = "model.fit(X_train, y_train).score(X_test, y_test)"
REST = """X, y = df.drop(columns="price"), df["price"]
        X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)
        model.fit(X_train, y_train).score(X_test, y_test)"""
CASES = {
    "cut before the split": """
        strength = df.corr(numeric_only=True)["price"].abs()
        chosen = strength[strength > 0.1].index.drop("price")  # !filter !early
        parts = train_test_split(df[chosen], df["price"])""",
    "cut on the training rows": f"""
        {SPLIT}
        top = X_train.corrwith(y_train).abs().nlargest(5).index  # !filter
        model.fit(X_train[top], y_train).score(X_test[top], y_test)""",
    "cut on the whole table after the split": f"""
        {SPLIT}
        top = df.corr().price.abs().sort_values().index[-6:]  # !filter !early
        model.fit(X_train[top], y_train).score(X_test[top], y_test)""",
    "cut in a loop": """
        keep = []
        for name in X.columns:
            r, p = stats.pearsonr(X[name], y)
            if abs(r) > 0.2:  # !filter !early
                keep.append(name)
        cross_val_score(model, X[keep], y)""",
    "cut by continue": """
        keep = []
        for name in X.columns:
            if stats.spearmanr(X[name], y).pvalue > 0.05:  # !filter !early
                continue
            keep += [name]
        cross_val_score(model, X[keep], y)""",
    "cut in place": """
        for name in X.columns:
            if abs(df[name].corr(df.price)) < 0.05:  # !filter
                df.drop(name, axis=1, inplace=True)""",
    "cut with numpy": """
        A = X.to_numpy()
        r = np.array([np.corrcoef(A[:, j], y)[0, 1] for j in range(A.shape[1])])
        best = np.argsort(-np.abs(r))[:10]  # !filter !early
        cross_val_score(model, A[:, best], y)""",
    "cut through apply": """
        r = X.apply(lambda column: column.corr(y))
        weak = [name for name in X.columns if abs(r[name]) < 0.1]  # !filter !early
        train_test_split(X.drop(columns=weak), y)""",
    "cut saved for another script": """
        r = df.corr().loc["price"]
        names = r[r.abs().gt(0.3)].index.tolist()  # !filter
        json.dump({"features": names}, open("features.json", "w"))""",
    "helpers, aliases and main": """
        from sklearn.model_selection import train_test_split as cut
        from settings import TARGET
        def choose(table, limit=0.1):
            r = table.corr()[TARGET].abs()
            return list(r[r >= limit].index)  # !filter !early
        def main():
            table = pd.read_parquet("a").dropna()
            alias = table
            train, test = cut(alias[choose(table)])
        if __name__ == "__main__":
            main()""",
    "univariate selector": f"""
        X = SelectKBest(f_regression, k=5).fit_transform(X, y)  # !filter !early
        {SPLIT}""",
    "selector's mask": """
        from sklearn.feature_selection import RFE as Eliminate
        selector = Eliminate(model)
        selector.fit(X, y)  # !early
        cross_val_score(model, X[X.columns[selector.get_support()]], y)""",
    "selector before hand-made folds": """
        A = SelectKBest(chi2).fit_transform(X, y)  # !early
        for train, test in KFold().split(A):
            model.fit(A[train], y[train]).score(A[test], y[test])""",
    "selector fitted on the test rows": f"""
        {SPLIT}
        selector = SelectKBest(mutual_info_regression)
        model.fit(selector.fit_transform(X_train, y_train), y_train)
        A = selector.fit_transform(X_test, y_test)  # !early
        model.score(A, y_test)""",
    "selector in a pipeline that is only fitted": f"""
        {SPLIT}
        make_pipeline(SelectKBest(f_regression), model).fit(X_train, y_train)  # !filter""",
    "cut on a forest's importances": f"""
        worth = pd.Series(Forest().fit(X, y).feature_importances_, index=X.columns)
        X = X[worth.nlargest(5).index]  # !early !importance
        {SPLIT}""",
    "target encoder": f"""
        import category_encoders as ce
        X["city"] = ce.TargetEncoder().fit_transform(X["city"], y)  # !early
        {SPLIT}""",
    "target means by transform": """
        df["usual"] = df.groupby("city")["price"].transform("mean")  # !early
        train_test_split(df.drop(columns="price"), y)""",
    "target means by map, in a helper": """
        def encode(table):
            means = table.groupby("city").price.mean()  # !early
            table["usual"] = table["city"].map(means)
        encode(df)
        train, test = train_test_split(df)
        model.fit(train[["usual", "age"]], train.price)""",
    "importance on training rows": f"""
        {SPLIT}
        model.fit(X_train, y_train).score(X_test, y_test)
        permutation_importance(model, X_train.values, y_train)  # !importance""",
    "importance after a refit on all rows": f"""
        {SPLIT}
        model.fit(X, y)
        PermutationImportance(model).fit(X_test, y_test)  # !importance""",
    "only a training score": """
        predicted = model.fit(X, y).predict(X)
        print(f"{r2_score(y, predicted):.2f}")  # !holdout
        pd.DataFrame({"price": model.predict(pd.read_csv("new.csv"))}).to_csv("out.csv")""",
    "a split that is never scored": f"""
        {SPLIT}
        model.fit(X_train, y_train).score(X_train, y_train)  # !holdout""",
    "methods of a class": """
        class Job:
            def __init__(self, table, settings):
                self.table, self.settings = table, settings
            def choose(self):
                target_column = self.settings.get("predict")
                r = self.table.corr()[target_column]
                self.names = r[r > 0.2].index  # !filter !early
            def run(self):
                self.choose()
                train_test_split(self.table[self.names], y)
        Job(df, {}).run()""",
    "encoder of named columns": """
        coded = TargetEncoder(cols=["city"]).fit_transform(X, y)  # !early
        cross_val_score(model, coded[["city", "age"]], y)
        unused = TargetEncoder(cols=["city"]).fit_transform(X, y)
        cross_val_score(model, unused[["age"]], y)""",
    "quiet: rows that only look alike": f"""
        from sklearn import preprocessing
        {SPLIT}
        for_each = lambda a, b: permutation_importance(Ridge().fit(a, y), b, y)
        for_each(preprocessing.scale(X_train), preprocessing.scale(X_test))
        for_each(tidy.normalize(X_train), tidy.normalize(X_test))
        for_each(weights * X_train, weights * X_test)
        for_each(X_train.transform(np.log), X_test.transform(np.log))
        for_each(X.merge(early), X.merge(late))
        for_each(X.loc[["2019"]], X.loc[["2020"]])""",
    "quiet: a ranking shown in other ways": """
        top = df.corr()["price"].nlargest(5)
        st.write(top.index)
        top.to_csv("top.csv")
        json.dump(top.to_dict(), report)
        shown = df[top.index]
        shown = df[top.index]
        shown = shown.dropna()
        shown.fillna(0, inplace=True)
        sns.pairplot(shown)""",
    "quiet: pipeline in hand-made folds, then saved": """
        pipe = make_pipeline(SelectKBest(), model)
        for train, test in KFold().split(X):
            pipe.fit(X.iloc[train], y.iloc[train]).score(X.iloc[test], y.iloc[test])
        joblib.dump(pipe.fit(X, y), "model.joblib")""",
    "quiet: cross-validated pipeline": """
        pipe = Pipeline([("pick", SelectKBest(f_regression)), ("model", model)])
        cross_val_score(pipe, X, y)
        pipe.fit(X, y).score(X, y)""",
    "quiet: searched pipeline": """
        pipe = make_pipeline(TargetEncoder(), SelectKBest(), model)
        print(GridSearchCV(pipe, {}).fit(X, y).best_score_)""",
    "quiet: heatmap and printed ranking": f"""
        top = df.corr().nlargest(10, "price")["price"].index
        shown = df[top]
        sns.heatmap(shown.corr())
        r = df.corr()["price"]
        print(r[r > 0.5], r.sort_values().head(10))
        r.to_csv("ranking.csv")
        print(X.columns[SelectKBest().fit(X, y).get_support()])
        {SPLIT}""",
    "quiet: twin filter": f"""
        pairs = X.corr().abs()
        upper = pairs.where(np.triu(np.ones(pairs.shape), k=1).astype(bool))
        X = X.drop(columns=[name for name in upper.columns if any(upper[name] > 0.8)])
        {SPLIT}""",
    "quiet: twin filter that keeps the better twin": f"""
        r, drop = X.corrwith(y).abs(), set()
        for a, b in combinations(X.columns, 2):
            x, y = X[a], X[b]
            if stats.pearsonr(x, y)[0] > 0.8:
                if r[a] < r[b]:
                    drop.add(a)
        X = X.drop(columns=drop)
        {SPLIT}""",
    "quiet: guard against leaks": f"""
        r = X.corrwith(y).abs()
        X = X.drop(columns=r[r > 0.98].index)
        {SPLIT}""",
    "quiet: columns put in order": """
        order = df.corr()["price"].sort_values(ascending=False).index[1:]
        train_test_split(df[order], y)""",
    "scalers and unsupervised steps, said once": f"""
        X = VarianceThreshold().fit_transform(StandardScaler().fit_transform(X, y))  # !scaled
        X = PCA(5).fit_transform(X)
        X = SelectKBest(k="all").fit_transform(X, y)
        {SPLIT}""",
    "quiet: select, tune, test, then refit on all": f"""
        {SPLIT}
        selector = RFE(model).fit(X_train, y_train)
        A = selector.transform(X_train)
        cross_val_score(model, A, y_train)
        GridSearchCV(model, {{}}).fit(A, y_train).score(selector.transform(X_test), y_test)
        model.fit(selector.fit_transform(X, y), y)""",
    "quiet: selector on rows picked by hand": """
        old = df[df.year < 2020]
        selector = RFE(model).fit(old[NAMES], old.price)
        cross_val_score(model, selector.transform(df[df.year >= 2020][NAMES]), y)""",
    "quiet: name reused": f"""
        A = RFE(model).fit_transform(X, y)
        A = X
        train_test_split(A, y)
        {SPLIT}""",
    "quiet: target means that reach no model": """
        df["usual"] = df.groupby("city")["price"].transform("mean")
        df["before"] = df.groupby("city")["price"].transform(lambda s: s.shift().mean())
        train_test_split(df[["age", "before"]], y)
        train_test_split(df.drop(columns=["usual", "price"]), y)""",
    "quiet: target means of the training rows": """
        train, test = train_test_split(df)
        train["usual"] = train.city.map(train.groupby("city")["price"].mean())
        model.fit(train[["usual"]], train.price)""",
    "quiet: training figures beside test figures": f"""
        {SPLIT}
        model.fit(X_train, y_train)
        print(model.score(X_train, y_train), (model.predict(X_test) == y_test).mean())
        permutation_importance(model, X_train, y_train)
        permutation_importance(model, X_test, y_test)""",
    "quiet: test score out of sight": f"""
        from evaluation import report
        {SPLIT}
        model.fit(X_train, y_train).score(X_train, y_train)
        report(model, X_test, y_test)""",
    "quiet: parts of one container": """
        data = load()
        model.fit(data["train"], y)
        permutation_importance(model, data["test"], y)
        model.fit(X[:800], y[:800])
        permutation_importance(model, X[800:], y[800:])""",
    "quiet: the fit depends on a branch": f"""
        {SPLIT}
        if trial:
            model.fit(X_train, y_train)
        else:
            model.fit(X, y)
        permutation_importance(model, X_test, y_test)""",
    "quiet: variance inflation": """
        others = X.drop(columns="age")
        model.fit(others, X["age"]).score(others, X["age"])""",
    "recursion and long sums": f"""
        def again(n):
            return again(n) + again(n)
        loop = lambda n: loop(n)
        again(loop(1))
        total = {" + ".join("1" * 1500)}  # !unread""",
    "SMOTE before hand-made folds": """
        A, b = SMOTE().fit_resample(X, y)  # !copies
        for train, test in StratifiedKFold().split(A, b):
            model.fit(A.iloc[train], b.iloc[train])""",
    "rows drawn with replacement, then sliced": """
        rare = df[df.price > 9].sample(500, replace=True)  # !copies
        both = pd.concat([df, rare]).sample(frac=1)
        model.fit(both[:800][["age"]], both[:800].price)
        r2_score(both[800:].price, model.predict(both[800:][["age"]]))""",
    "quiet: oversampled training rows": f"""
        from sklearn.utils import resample
        {SPLIT}
        train = pd.concat([X_train, y_train], axis=1)
        train = pd.concat([train, resample(train[train.price > 9], n_samples=99)])
        model.fit(train.drop(columns="price"), train.price).score(X_test, y_test)
        cross_val_score(make_pipeline(SMOTE(), model), X, y)
        train_test_split(*RandomUnderSampler().fit_resample(X, y))""",
    "fitted on all rows, scored on the test rows": f"""
        {SPLIT}
        model.fit(X, y)
        r2_score(y_test, model.predict(X_test))  # !overlap""",
    "fill in place, in a loop": f"""
        for name in X.columns:
            X[name].fillna(X[name].mode()[0], inplace=True)  # !scaled
        {SPLIT}""",
    "fill by group in a lambda": f"""
        df.age = df.groupby("city").age.transform(lambda s: s.fillna(s.median()))  # !scaled
        {REST}""",
    "fill row by row from some rows": """
        usual = df[df.city == "Lima"]["age"].median()  # !scaled
        def fill(row):
            if pd.isnull(row["age"]):
                return usual
            return row["age"]
        df["age"] = df.apply(fill, axis=1)
        train, test = train_test_split(df)
        model.fit(train[["age"]], train.price)""",
    "scaler on a stack of two files": """
        both = pd.concat([X, pd.read_csv("new.csv")])
        both[NUMERIC_COLUMNS] = StandardScaler().fit_transform(both[NUMERIC_COLUMNS])  # !scaled
        cross_val_score(model, both[: len(X)], y)""",
    "scaler fitted again on the test rows": f"""
        {SPLIT}
        scaler = MinMaxScaler()
        X_train = scaler.fit_transform(X_train)
        X_test = scaler.fit_transform(X_test)  # !scaled
        {FIT}""",
    "scaler before a split by date": """
        df[["age"]] = StandardScaler().fit_transform(df[["age"]])  # !scaled
        old, new = df[df.day < "2020"], df[df.day >= "2020"]
        model.fit(old[["age"]], old.price).score(new[["age"]], new.price)""",
    "scaler before sliding windows": """
        scaled = MinMaxScaler().fit_transform(df[["price"]].values)  # !scaled
        def windows(part):
            inputs, labels = [], []
            for i in range(60, len(part)):
                inputs.append(part[i - 60 : i, 0])
                labels.append(part[i, 0])
            return np.array(inputs), np.array(labels)
        (A, a), (B, b) = windows(scaled[:800]), windows(scaled[800:, :])
        model.fit(A, a)
        model.predict(B)""",
    "quiet: statistics that reach no model, or no other row": f"""
        df["age"] = df["age"].fillna(df["age"].mean())
        df["days"] = df["day"] - df["day"].min()
        df["usual"] = df[["a", "b"]].mean(axis=1)
        df = df[df.a < df.a.quantile(0.99)].drop(columns="age")
        df["share"] = df.apply(lambda row: row["a"] / row[["a", "b"]].max(), axis=1)
        shown = PCA(2).fit_transform(X)
        {REST}""",
    "quiet: a helper that fits only when told to": f"""
        def prepare(table, scaler=None, fit=False):
            if scaler is None:
                scaler = StandardScaler().fit(table)
            if fit:
                return scaler.fit_transform(table), scaler
            return scaler.transform(table), scaler
        {SPLIT}
        X_train, scaler = prepare(X_train, fit=True)
        X_test, _ = prepare(X_test, scaler)
        {FIT}""",
    "quiet: a class that fits only once": f"""
        class Tidy:
            def __init__(self):
                self.scaler = StandardScaler()
            def run(self, table):
                if not hasattr(self.scaler, "mean_"):
                    self.scaler.fit(table)
                return self.scaler.transform(table)
        {SPLIT}
        tidy = Tidy()
        model.fit(tidy.run(X_train), y_train).score(tidy.run(X_test), y_test)""",
    "quiet: unlabelled rows are only predicted": """
        both = pd.concat([X, pd.read_csv("new.csv")])
        both = both.fillna(both.mean())
        total += model.fit(both[:800], y).predict(both[800:]) / folds""",
    "quiet: each sample scaled by itself": """
        images, scaled = load(), []
        for i in range(99):
            scaled.append(images[i] / images[i].max())
        train_test_split(np.array(scaled), y)""",
    "early stopping by callback": f"""
        {SPLIT}
        stop = [keras.callbacks.EarlyStopping(patience=3)]
        model.fit(X_train, y_train, validation_data=(X_test, y_test), callbacks=stop)  # !tuned
        model.evaluate(X_test, y_test)""",
    "early stopping in folds": """
        for train, test in KFold().split(X):
            trees = LGBMRegressor(**{"early_stopping_rounds": 9})
            trees.fit(X.iloc[train], y[train], eval_set=[(X.iloc[test], y[test])])  # !tuned
            predicted[test] = trees.predict(X.iloc[test])
        r2_score(y, predicted)""",
    "a sweep that is picked by eye": f"""
        {SPLIT}
        for k in range(1, 40):
            guess = KNeighborsClassifier(k).fit(X_train, y_train).predict(X_test)
            errors.append(np.mean(guess != y_test))  # !tuned
        KNeighborsClassifier(23).fit(X_train, y_train).score(X_test, y_test)""",
    "the best model is kept": f"""
        {SPLIT}
        for name, model in models.items():
            score = {FIT}
            if score > best_score:  # !tuned
                best, best_score = model, score""",
    "an objective on the test rows": f"""
        {SPLIT}
        def objective(trial):
            return -{FIT}
        optuna.create_study().optimize(objective)  # !tuned""",
    "quiet: a sweep on validation rows": f"""
        {SPLIT}
        A, B, a, b = train_test_split(X_train, y_train)
        best = max(Ridge(alpha).fit(A, a).score(B, b) for alpha in (1, 2))
        {FIT}""",
    "quiet: scores that are only shown": f"""
        {SPLIT}
        scores = [each.fit(X_train, y_train).score(X_test, y_test) for each in models]
        print(pd.Series(scores).sort_values())
        confusion_matrix(y_test, model.predict(X_test)).max()
        assert {FIT} > 0.8
        GridSearchCV(Lasso(), {{}}).fit(X, y).best_score_""",
    "windows and differences of the target": f"""
        for days in (7, 28):
            df[f"mean_{{days}}"] = df.groupby("shop").price.rolling(days).mean().values  # !target
        df["change"] = df.price.diff()
        {REST}""",
    "a ratio that a list of names lets in": """
        df["per_room"] = df.price / df.rooms  # !target
        df["unused"] = np.log(df.price)
        names = [name for name in df.columns if name not in ("price", "unused")]
        cross_val_score(model, df[names], df.price)""",
    "a fill by the target's class": f"""
        df.loc[(df.price == 1) & df.age.isna(), "age"] = 40  # !target
        {REST}""",
    "a drop that is thrown away": """
        df.drop(columns="price")
        train, test = train_test_split(df)
        model.fit(train.values, train["price"])  # !target""",
    "leads, centred windows and forward joins": f"""
        df["next"] = df.groupby("shop")["visits"].shift(-1)  # !ahead
        df = df.assign(smooth=lambda d: d.visits.rolling(5, center=True).mean())  # !ahead
        df = pd.merge_asof(df, rates, on="day", direction="forward")  # !ahead
        {REST}""",
    "quiet: windows that end in time": f"""
        df["a"] = df.price.rolling(7).mean().shift()
        df["b"] = df.price.rolling("7D", closed="left").mean()
        df["c"] = df.groupby("shop").price.cumsum() - df.price
        df["d"] = df.price.ewm(span=3).mean()
        df["d"] = df["d"].shift(1)
        df["e"] = df["holiday"].shift(-1)
        for days in (1, 2):
            df[f"ahead_{{days}}"] = df.price.shift(-days)
        df = df.drop(["ahead_1", "ahead_2"], axis=1)
        {REST}""",
    "quiet: the target is a later row's": """
        df["mean"] = df.price.rolling(7).mean()
        model.fit(df[["price", "mean"]], df.price.shift(-1))
        model.fit(df[:-1], df.price[1:])
        df["price"] = df.price.shift(-1)
        model.fit(df[["mean"]], df.price)""",
    "quiet: the latest rows come first": f"""
        df = df.sort_values("day", ascending=False)
        df["before"] = df.visits.shift(-1)
        {REST}""",
    "quiet: a back-fill with no time": f"""
        df = df.fillna(method="bfill")
        {REST}""",
    "quiet: the target is left out in other ways": """
        from helpers import tidy
        pipe = make_pipeline(ColumnTransformer([("a", StandardScaler(), ["age"])]), model)
        cross_val_score(pipe, df, y)
        cross_val_score(model, df.iloc[:, :-1], y)
        cross_val_score(model, df.select_dtypes("number"), y)
        names = list(df.columns)
        names.remove("price")
        cross_val_score(model, df[names], y)
        copy = df.copy()
        if "price" in copy:
            copy = copy.drop(columns="price")
        cross_val_score(model, copy, y)
        labels = copy2.pop("price")
        cross_val_score(model, copy2, labels)
        tidy(df)
        cross_val_score(model, df, y)""",
    "quiet: the target is made after the features": """
        X = df.drop(columns="amount")
        df["price"] = df.amount > 5
        cross_val_score(model, X, df["price"])""",
    "lags in shuffled folds": """
        X["before"] = y.shift(1)
        cross_val_score(model, X, y, cv=TimeSeriesSplit())
        cross_val_score(model, X, y, cv=KFold(shuffle=True))  # !shuffled""",
    "quiet: a date that is not the row's": f"""
        X["born"] = pd.to_datetime(X["birth_date"]).dt.year
        {SPLIT}""",
    "quiet: shuffled inside a split by time": """
        X["before"] = y.shift(1)
        A, B, a, b = train_test_split(X[:800], y[:800])
        model.fit(A, a).score(X[800:], y[800:])""",
    "selectors of other libraries": """
        from mrmr import mrmr_regression
        cross_val_score(model, X[mrmr_regression(X=X, y=y, K=5)], y)  # !early
        cross_val_score(model, SelectByShuffling(model).fit_transform(X, y), y)  # !early
        lasso = Lasso().fit(X, y)
        cross_val_score(model, X.loc[:, lasso.coef_ != 0], y)  # !early""",
    "a cut that is copied by hand": """
        strength = abs(df.corr()["price"])
        relevant = strength[strength > 0.2]  # !filter !early
        X = df[["age", "rooms"]]
        cross_val_score(model, X, y)""",
    "a selector's choice that is copied by hand": """
        print(X.columns[RFE(model).fit(X, y).get_support()])  # !early
        x = df[["age", "rooms"]].values
        train_test_split(x, y)""",
    "quiet: a list after a choice, for another purpose": f"""
        print(X.columns[RFE(model).fit(X, y).get_support()])
        X[["age", "rooms"]] = np.log(X[["age", "rooms"]])
        {SPLIT}""",
    "steps that are chained by reduce": """
        chain = lambda steps: lambda data: reduce(lambda done, step: step(done), steps, data)
        more = lambda data: SMOTE().fit_resample(*data)  # !copies
        chain([more, lambda data: train_test_split(*data)])((X, y))""",
    "two tables in one loop, and numbered folds": """
        other = pd.read_csv("other.csv")
        for table in [df, other]:
            table["age"] = table["age"].fillna(table["age"].median())  # !scaled
        for number, (train, test) in enumerate(tqdm(KFold().split(df))):
            model.fit(df.iloc[train][["age"]], y[train])""",
    "a class that is used elsewhere, with settings and a dict of parts": """
        class Settings:
            LEFT_OUT = ["id"]
        class Job:
            def load(self):
                self.parts = {}
                self.parts["train"] = df.drop(columns=Settings.LEFT_OUT), y
            def train(self):
                model.fit(*self.parts["train"])  # !target""",
    "a table that is built unless it is cached": f"""
        if cached:
            df = pd.read_parquet("cache")
        else:
            df["next"] = df.visits.shift(-1)  # !ahead
        if quick:
            df = df.sample(100)
        {REST}""",
    "early stopping on a pool": f"""
        from catboost import Pool
        {SPLIT}
        trees, held = CatBoostRegressor(), Pool(X_test, y_test)
        trees.fit(Pool(X_train, y_train), eval_set=held)  # !tuned
        r2_score(y_test, trees.predict(held))""",
    "code behind a guard clause": """
        loaded = None
        def train():
            if loaded is None:
                return
            display(df)
            model.fit(df, y)  # !target""",
    "polars": """
        import polars as pl
        df = pl.read_parquet("days").with_columns(
            pl.col("price").shift(1).rolling_mean(7).over("shop").alias("before"),
            unused=pl.col("price") * 2,
        )
        df = df.with_columns(pl.col("price").rolling_mean(7).alias("week"))  # !target
        df = df.with_columns(pl.col("age").fill_null(pl.col("age").mean()))  # !scaled
        cross_val_score(model, df.drop("price", "unused"), df["price"])""",
    "quiet: a list of names that is changed by position": """
        names, others = ["age", "price"], ["age", "price"]
        names.pop()
        del others[-1]
        cross_val_score(model, df[names], y)
        cross_val_score(model, df[others], y)""",
    "the same condition, written twice": """
        df["week"] = df.price.rolling(7).mean()  # !target
        model.fit(df.loc[df.day < last, ["week"]], df.loc[df.day < last, "price"])""",
    "quiet: one condition, with two values": """
        def of(year):
            return X[X.year == year]
        model.fit(of(2020), y).score(of(2021), y)""",
    "a threshold from the test rows' curve": f"""
        {SPLIT}
        false, true, cuts = roc_curve(y_test, model.fit(X_train, y_train).predict(X_test))
        print(max(true - false))
        cut = cuts[np.argmax(true - false)]  # !tuned""",
    "quiet: ranges, worst rows and gates": f"""
        for seed in range(9):
            {SPLIT}
            scores.append({FIT})
        print(min(scores), max(scores), (y_test - model.predict(X_test)).idxmax())
        if {FIT} > min_score:
            ready = True""",
    "p-values, and categories ranked by the target": f"""
        import statsmodels.api as sm
        p = sm.OLS(y, X).fit().pvalues
        X = X[p[p < 0.05].index]  # !early
        order = df.groupby("city").price.mean().sort_values().index  # !early
        X["city"] = X.city.map({{city: rank for rank, city in enumerate(order)}})
        {SPLIT}""",
}
