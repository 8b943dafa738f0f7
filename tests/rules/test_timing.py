"""Whose word the score rests on: `available`, and rows as the model gets them."""

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint, named, only

import featlint
from featlint.config.document import Document

RULE, SKEW = "unconfirmed-timing", "serving-skew"


def known(*features):
    return [{"features": list(features), "reason": "in the form", "by": "risk"}]


@pytest.fixture(scope="module")
def case():
    """`calls` is smooth and comes late, which no statistic can tell."""
    table = Table(2000)
    y = table.event()
    return table.case(
        y, {"calls": table.rng.poisson(2 + 1.5 * y), "id": np.arange(2000)}, exclude=["id"]
    )


def test_it_asks_about_what_carries_the_score_and_no_more(case):
    result = lint(case, RULE, moment="At application.")
    (finding,) = result.findings
    assert set(finding.features) == {"age", "visits", "plan", "calls"}
    assert "(At application)?" in finding.question
    assert result.passed
    assert result.scores.confirmed.mean == pytest.approx(0.5, abs=0.03)


def test_pasting_the_message_settles_it(case):
    pasted = Document(only(case, RULE).advice.split("`")[-2], "pasted").content
    result = lint(case, RULE, **pasted)
    assert result.findings == []
    assert result.scores.confirmed.features == 4


def test_a_late_column_stays_in_question_until_it_is_answered(case):
    honest = known("age", "visits", "plan")
    assert lint(case, RULE, available=honest).findings[0].features == ["calls"]
    assert lint(case, RULE, available=honest, unavailable=["calls"]).findings == []


def test_a_waiver_confirms_only_what_it_names(case):
    def asked(rule, *features):
        waiver = {
            "rule": rule,
            "features": features,
            "reason": "r",
            "by": "b",
            "expires": "2999-01-01",
        }
        return set(only((case[0], case[1] | {"waivers": [waiver]}), RULE).features)

    assert asked(RULE, "age", "visits", "plan") == {"calls"}
    assert "calls" in asked("dominant-feature")


def test_a_pattern_answers_timing_alone_and_an_exact_name_answers_a_leak():
    table = Table()
    y = table.event()
    leaky = table.case(y, {"refund": y * table.chance(0.6)})
    assert [f.rule for f in lint(leaky, RULE, "likely-leak", available=known("*")).findings] == [
        "likely-leak"
    ]
    result = lint(leaky, RULE, "likely-leak", available=known("*", "refund"))
    assert (result.findings, [each.by for each in result.waived]) == ([], ["risk"])


def test_blocks_follow_names_and_neighbours_of_late_columns_come_first():
    table = Table(3000)
    bureau = {f"bureau_{i}": table.normal() for i in range(3)}
    y = table.event(sum(bureau.values()))
    columns = {**bureau, "gap": table.normal(), "fee": y + table.normal(3), "paid": table.normal()}
    blocks = only(table.case(y, columns, unavailable=["paid"]), RULE).evidence["blocks"]
    assert (blocks[0]["features"], blocks[0]["why"]) == (["fee"], "neighbour")
    assert "bureau_*" in [block["pattern"] for block in blocks]


def test_nothing_is_asked_of_a_table_with_no_signal():
    table = Table()
    assert lint(table.case(table.chance(0.4)), RULE).findings == []


def test_a_gain_from_an_unconfirmed_column_is_not_called_safe(case):
    listed = {"features": ["age", "visits", "plan"]}
    assert "First confirm" in only((case[0], case[1] | listed), "lost-signal").advice
    confirmed = case[1] | listed | {"available": known("calls")}
    assert only((case[0], confirmed), "lost-signal").advice == "Restore `calls`."


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"available": known("cals")}, "Did you mean `calls`"),
        ({"available": known("calls"), "unavailable": ["c*"]}, "both"),
    ],
)
def test_a_statement_that_cannot_hold_is_refused(case, keys, words):
    with pytest.raises(featlint.InputError, match=words):
        lint(case, RULE, **keys)


@pytest.fixture
def served(case, folder):
    def run(rows, *rules, name="live.csv", **keys):
        rows = rows.drop(columns="y")
        rows.to_csv(name, index=False, sep=";", decimal=",") if "csv" in name else rows.to_parquet(
            name
        )
        return lint(case, *rules or [SKEW], serving={"data": name, **keys})

    return run


@pytest.fixture(scope="module")
def fresh():
    table = Table(600, seed=5)
    y = table.event()
    return table.case(y, {"calls": table.rng.poisson(2 + 1.5 * y), "id": np.arange(600) + 9000})[0]


SKEWS = {
    "absent": ("calls", lambda f: f.drop(columns="calls")),
    "empty": ("calls", lambda f: f.assign(calls=np.nan)),
    "default": ("calls", lambda f: f.assign(calls=0)),
    "far": ("age", lambda f: f.assign(age=f["age"] * 12)),
    "unseen": ("plan", lambda f: f.assign(plan=f["plan"].str.upper())),
}


@pytest.mark.parametrize("kind", SKEWS)
def test_a_skew_is_named_with_its_cost(served, fresh, kind):
    name, change = SKEWS[kind]
    (finding,) = served(change(fresh)).findings
    assert (finding.features, finding.severity, finding.evidence["kind"]) == ([name], "error", kind)
    assert finding.evidence["change"]["mean"] > 0.005


def test_steady_rows_a_slight_drift_and_an_idle_column_raise_nothing(served, fresh):
    assert served(fresh.assign(age=fresh["age"] + 1.5, idle=np.nan)).findings == []


def test_a_lesser_shift_that_costs_score_is_a_warning(served, fresh):
    (finding,) = served(fresh.assign(age=fresh["age"].mask(fresh.index % 3 == 0))).findings
    assert (finding.features, finding.severity) == (["age"], "warning")


def test_too_few_served_rows_are_never_a_pass(served, fresh):
    assert served(fresh[:9]).verdict == "incomplete"


@pytest.mark.parametrize("name", ["live.csv", "live.parquet"])
def test_keyed_rows_show_a_rewrite_and_confirm_the_rest(served, case, name):
    logged = case[0].sample(700, random_state=0).round(1).astype({"id": str})
    logged["calls"] -= logged["y"] * (logged["calls"] > 1)
    result = served(logged, SKEW, RULE, name=name, key=["id"])
    assert [(f.rule, f.features) for f in result.findings] == [(SKEW, ["calls"]), (RULE, ["calls"])]
    assert result.findings[0].evidence["kind"] == "rewritten"
    assert result.scores.confirmed.features == 5


def test_keyed_rows_of_one_class_confirm_nothing(served, case):
    assert served(case[0].query("y == 0"), RULE, key=["id"]).scores.confirmed.features == 0


def test_a_key_must_identify_a_row_in_both_tables(served, case):
    with pytest.raises(featlint.InputError, match="must identify a row"):
        served(case[0], key=["plan"])
    with pytest.raises(featlint.InputError, match="lacks `id`"):
        served(case[0].drop(columns="id"), key=["id"])


def test_a_long_log_is_sampled_and_its_matching_rows_are_kept(served, case, fresh, monkeypatch):
    monkeypatch.setattr("featlint.data.serving.MOST_ROWS", 400)
    monkeypatch.setattr("featlint.sources.table.MOST_BATCH_ROWS", 500)
    logged = pd.concat([*[fresh] * 10, case[0][:200].assign(visits=lambda f: f["visits"] + 1)])
    (finding,) = served(logged, name="live.parquet", key=["id"]).findings
    assert (finding.features, finding.evidence["skew"]["of"]) == (["visits"], 200)
    assert named(case, SKEW) == []


def test_the_terminal_gives_the_score_of_the_confirmed_features(configure, cli):
    configure(more="available: [{features: [spend], reason: on the bill, by: finance}]")
    assert "confirmed features alone: 0." in cli("check").stdout
