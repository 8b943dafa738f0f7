"""Tables in S3, served by moto."""

import io
import logging
import re
import sys
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pytest
import servers
from remote_cases import findings, refusal, result, write

s3fs = pytest.importorskip("s3fs")
moto_server = pytest.importorskip("moto.server")
QUICK = ("--select", "likely-leak,redundant-pair")


@pytest.fixture(scope="module")
def port():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = moto_server.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


class Bucket:
    def __init__(self):
        self.store, self.url = s3fs.S3FileSystem(skip_instance_cache=True), f"s3://{uuid4().hex}"
        self.store.mkdir(self.url)

    def put(self, name, frame):
        content = io.BytesIO()
        (frame.to_csv if ".csv" in name else frame.to_parquet)(content, index=False)
        self.store.pipe(f"{self.url}/{name}", content.getvalue())
        return f"{self.url}/{name}"


@pytest.fixture
def bucket(port, folder, monkeypatch):
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name, raising=False)
    for name, value in servers.aws_settings(port).items():
        monkeypatch.setenv(name, value)
    return Bucket()


@pytest.fixture
def downloads(monkeypatch):
    names, real = [], s3fs.S3FileSystem._get_file

    async def get(store, name, *more, **options):
        names.append(name.partition("/")[2])
        return await real(store, name, *more, **options)

    monkeypatch.setattr(s3fs.S3FileSystem, "_get_file", get)
    return names


def test_every_layout_gives_the_findings_of_the_file(cli, bucket, churn, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")  # so that a listing has several pages
    churn.to_parquet("churn.parquet")
    write("churn.parquet")
    expected = findings(result(cli, *QUICK))
    for at in range(6):
        part = churn[at * 100 : at * 100 + 100]
        bucket.put(f"parts/{at}/part.parquet", part), bucket.put(f"text/{at}.csv", part)
    bucket.put("parts/_temporary/part.parquet", churn), bucket.put("parts/notes.csv", churn)
    single = bucket.put("churn.csv", churn)
    for data in (single, f"{bucket.url}/parts/", f"{bucket.url}/text/*.csv"):
        write(data)
        found = result(cli, *QUICK)
        assert (findings(found), found["data"]["rows"]) == (expected, 600), data
    for city, rows in churn.groupby("city"):
        bucket.put(f"hive/city={city}/part-0", rows.drop(columns="city"))
    write(f"{bucket.url}/hive", features=["city"])
    assert result(cli, *QUICK)["data"]["rows"] == 600
    assert cli("check", single, "--target", "y", *QUICK).exit_code == 1
    assert cli("init", single, "--target", "y", "--output", "new.yaml").exit_code == 0
    assert f'data: "{single}"' in Path("new.yaml").read_text()


def test_only_the_current_files_of_a_delta_table_are_fetched(cli, bucket, churn, downloads):
    deltalake = pytest.importorskip("deltalake")
    rows = churn.replace({"city": {"Lima": "São Paulo/SP"}})
    keys = ["city"] if int(pa.__version__.partition(".")[0]) >= 21 else None  # as deltalake asks
    for frame in map(pa.Table.from_pandas, (rows[:50], rows)):
        deltalake.write_deltalake("table", frame, mode="overwrite", partition_by=keys)
    bucket.store.put("table", f"{bucket.url}/table", recursive=True)
    write(f"{bucket.url}/table")
    found = result(cli, *QUICK)
    assert found["data"]["rows"] == 600 and findings(found)[0][1] == ["payout"]
    assert sum(name.endswith(".parquet") for name in downloads) == (3 if keys else 1)
    write(f"{bucket.url}/table/**/*.parquet")
    assert "among the files of a Delta table" in refusal(cli)


def test_unchanged_objects_are_not_fetched_again(cli, bucket, churn, downloads):
    write(bucket.put("churn.parquet", churn))
    assert result(cli, *QUICK)["verdict"] == result(cli, *QUICK)["verdict"] == "fail"
    assert downloads == ["churn.parquet"]
    bucket.put("churn.parquet", churn.assign(payout=churn["tenure"]))
    assert result(cli, *QUICK)["verdict"] == "pass"


def test_an_object_that_changes_meanwhile_gives_no_verdict(cli, bucket, churn, monkeypatch):
    real = s3fs.S3FileSystem.__init__

    def opened(store, *given, **options):
        bucket.put(f"parts/{uuid4().hex}.parquet", churn)
        real(store, *given, **options)

    monkeypatch.setattr(s3fs.S3FileSystem, "__init__", opened)
    write(f"{bucket.url}/parts")
    assert "changed while it was being read" in refusal(cli)


def test_a_config_alone_does_not_connect(cli, bucket, churn, monkeypatch):
    write(bucket.put("churn.parquet", churn))
    assert cli("lock", "--trust-code").exit_code == 0
    monkeypatch.setitem(sys.modules, "s3fs", None)
    assert "--trust-code" in refusal(cli, "check")
    assert "pip install 'featlint[s3]'" in refusal(cli)
    done = cli("hook", "featlint.yaml")
    assert done.exit_code == 1 and "Answered from featlint.lock" in done.stdout


def test_what_cannot_be_read_is_named(cli, bucket, churn, monkeypatch):
    bucket.put("text/a.csv", churn)
    for name, cause in {
        "gone.csv": "does not exist",
        "text": "no Parquet",
        "*.csv": "matches",
    }.items():
        write(f"{bucket.url}/{name}")
        assert cause in refusal(cli)
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    with servers.closed_port() as closed:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed}")
        for name in ("text/a.csv", "text/*.csv"):
            write(f"{bucket.url}/{name}")
            assert "Could not connect" in refusal(cli)


def test_a_refused_key_is_not_taken_for_absent_data(cli, bucket, churn, monkeypatch):
    bucket.put("parts/a.parquet", churn)
    monkeypatch.setattr("moto.settings.INITIAL_NO_AUTH_ACTION_COUNT", 0)
    for name in ("parts/a.parquet", "parts", "parts/*.parquet"):
        write(f"{bucket.url}/{name}")
        assert re.search("Forbidden|Access Key", refusal(cli))


def test_a_secret_in_an_address_is_refused_and_not_shown(cli, bucket, port, monkeypatch):
    signed = f"http://127.0.0.1:{port}/a/b.csv?X-Amz-Credential=s3cr3t&X-Amz-Signature=s3cr3t"
    for address in (signed, "s3://made-up-id:s3cr3t/s3cr3t@lake/a.csv", "s3://a/b?sig=s3cr3t"):
        messages = [refusal(cli, "check", address, "--target", "y")]
        write("data.csv", serving={"data": address})
        messages.append(refusal(cli, "check", "--static"))
        monkeypatch.setenv("TABLE", address)
        write("${TABLE}")
        messages.append(refusal(cli))
        assert "s3cr3t" not in str(messages) and all("s3://" in each for each in messages)
