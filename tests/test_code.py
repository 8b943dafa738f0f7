"""A comment such as `# !filter !early` marks each line to be reported. No other may be."""

import json
import re
import textwrap
from pathlib import Path

import pytest

from featlint.code.scan import scan
from featlint.config.schema import Config, Settings
from featlint.core.errors import InputError
from featlint.core.findings import Location

KINDS = {
    "filter": "correlation-filter",
    "early": "fit-before-split",
    "importance": "importance-on-train",
    "holdout": "no-holdout",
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
        X = X[worth.nlargest(5).index]  # !early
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
        GridSearchCV(pipe, {}).fit(X, y).score(X, y)""",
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
    "quiet: scalers and unsupervised steps": f"""
        X = VarianceThreshold().fit_transform(StandardScaler().fit_transform(X, y))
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
        df["age"] = df["age"].fillna(df.groupby("city")["age"].transform("mean"))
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
    "quiet: recursion and long sums": f"""
        def again(n):
            return again(n) + again(n)
        loop = lambda n: loop(n)
        again(loop({" + ".join("1" * 900)}))""",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scanned(*code, folder=""):
    lines = {("code",): Location("featlint.yaml", 3)}
    settings = Settings(target="price", code=list(code))
    return scan(Config(settings=settings, folder=Path(folder), lines=lines))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def notebook(*sources):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *cells]})


def script(case):
    return START + textwrap.dedent(CASES[case])


@pytest.mark.parametrize("case", CASES)
def test_reports_the_marked_lines_and_no_others(case):
    code = script(case)
    marked = {
        (number, KINDS[mark])
        for number, line in enumerate(code.splitlines(), 1)
        for mark in re.findall(r" !(\w+)", line)
    }
    assert bool(marked) != case.startswith("quiet")
    assert {(p.location.line, p.kind) for p in scanned(write("train.py", code))} == marked


def test_says_what_happened_and_where():
    found = scanned(write("train.py", script("univariate selector")))
    assert [practice.what for practice in found] == [
        "`SelectKBest` keeps columns by their correlation with the target",
        "`SelectKBest` is fitted on all rows, before the split on line 10",
    ]


def test_notebook_with_magics_and_a_broken_cell():
    cells = notebook(
        "%matplotlib inline\n!pip install a \\\n  b\nfiles = !ls\npd.read_csv?\n" + START,
        "%%bash\necho (",
        "this is not ( Python",
        "%%time\n%time X = RFE(model).fit_transform(X, y)",
        "  " + SPLIT,
    )
    unread, found = scanned(write("a.ipynb", cells))
    assert (unread.kind, unread.location) == ("unread", Location("a.ipynb", 1, cell=4))
    assert found.location == Location("a.ipynb", 2, cell=5)
    assert found.what.endswith("before the split in cell 6")


def test_a_broken_cell_makes_its_names_unknown():
    cells = notebook(START, "X = RFE(model).fit_transform(X, y)", "X = reload(", SPLIT)
    assert [each.kind for each in scanned(write("a.ipynb", cells))] == ["unread"]


def test_ignore_comment_on_any_line_of_the_statement():
    code = """
        note = "# featlint: ignore[in-a-string]"; X = SelectKBest().fit_transform(
            X, y  # featlint: ignore[correlation-cut, selection-before-split]
        )
        cross_val_score(model, X, y)  # featlint: ignore[elsewhere]"""
    found = scanned(write("a.py", START + textwrap.dedent(code)))
    assert [p.ignored for p in found] == [{"correlation-cut", "selection-before-split"}] * 2


def test_a_held_out_score_in_another_file_counts():
    write("train.py", START + "model.fit(X, y).score(X, y)")
    write("evaluate.py", "joblib.load('m').score(X_test, y_test)")
    assert len(scanned("train.py")) == 1
    assert scanned("train.py", "evaluate.py") == []


def test_globs_folders_and_variables(monkeypatch, tmp_path):
    for name in ("m[1]/src/a.py", "m[1]/src/deep/b.py", "m[1]/src/.hidden/c.py", "m[1]/src/d.txt"):
        write(name, script("target encoder"))
    found = scanned("src/**/*", "src/a.py", folder="m[1]")
    assert [p.location.path for p in found] == ["m[1]/src/a.py", "m[1]/src/deep/b.py"]
    monkeypatch.setenv("CODE", str(tmp_path / "m[1]"))
    assert [p.location.path for p in scanned("${CODE}/src/*.py")] == ["${CODE}/src/a.py"]


def test_code_is_never_run():
    assert scanned(write("a.py", "open('ran', 'w').close()")) == []
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.py", None, "featlint.yaml:3: `absent.py` under `code` names no"),
        ("*.py", None, "featlint.yaml:3: `*.py` under `code` names no"),
        ("a.py", b"x = 1\ndef (", "a.py:2: This cannot be read as Python"),
        ("a.py", b"x = 1\0", "a.py:1: This cannot be read as Python"),
        ("a.py", b"\n\nx = '\xff'", "a.py:1: This file is not UTF-8"),
        ("a.py", b"#" * 1_000_001, "over 1,000,000 characters"),
        ("a.ipynb", b'{\n"cells": [\n<<<<<<<', "a.ipynb:3: This notebook is not valid JSON"),
        ("a.ipynb", b"[]", "not a notebook"),
        ("a.ipynb", notebook("\nx = (").encode(), "a.ipynb:cell 2:2: This cannot be read"),
    ],
    ids=range(9),
)
def test_bad_files_are_refused_with_their_line(name, content, message):
    if content:
        Path(name).write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        scanned(name)


def test_a_broken_cell_reaches_the_notes(cli):
    write("a.ipynb", notebook(START, "X = reload("))
    write("featlint.yaml", "data: d.csv\ntarget: price\ncode: [a.ipynb]")
    (note,) = json.loads(cli("check", "--static", "--format", "json").stdout)["notes"]
    assert note.startswith("a.ipynb:cell 3:1: this cell was not checked")
