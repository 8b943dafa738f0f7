"""What the tests of databases, object stores and MLflow share."""

import json
from pathlib import Path


def write(data, name="featlint.yaml", **keys):
    """A config for the churn table. JSON is YAML."""
    usual = {"target": "y", "split": {"method": "random"}, "features": ["spend", "cents", "payout"]}
    keys = {key: value for key, value in {"data": data, **usual, **keys}.items() if value}
    Path(name).write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items()))


def result(cli, *arguments):
    done = cli("check", "--format", "json", "--trust-code", *arguments)
    assert done.exit_code in (0, 1), done.stderr
    return json.loads(done.stdout)


def findings(found):
    assert found["findings"]
    return [(each["rule"], each["features"], each["message"]) for each in found["findings"]]


def refusal(cli, *arguments):
    """The message of a run that must stop with no verdict."""
    done = cli(*arguments or ("check", "--trust-code"))
    assert (done.exit_code, done.stdout) == (2, ""), done.output
    assert "stopped on an unexpected" not in done.stderr
    return done.stderr
