"""Files read in passes give what they give in memory."""

import json
import socket
from contextlib import nullcontext

import numpy as np
import pandas
import pyarrow.parquet
import pytest
from typer.testing import CliRunner

import fastroc
from fastroc.cli.app import app
from fastroc.files import labels, pieces, source
from fastroc.files.opening import files_at
from fastroc.files.parquet import ParquetSheet

RNG = np.random.default_rng(0)
ACTIVE = RNG.random(6000) < 0.05
FRAME = pandas.DataFrame(
    {
        "y": np.where(RNG.random(6000) < 0.02, None, np.where(ACTIVE, "Active", "decoy")),
        "s": np.where(RNG.random(6000) < 0.02, np.nan, RNG.normal(ACTIVE).round(2)),
        "t": RNG.normal(-1.0 * ACTIVE).astype(np.float32),
        "target": RNG.choice(["a", "b"], 6000),
    }
)
COLUMNS = {"label": "y", "score": "s", "n_resamples": 50, "nan_policy": "omit"}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(source, "CHUNK_ROWS", 256)
    FRAME.to_parquet("a.parquet", row_group_size=700)
    FRAME.to_csv("a.csv", index=False)
    FRAME[:2500].to_csv("part1.csv.gz", sep=";", decimal=",")
    FRAME[2500:].to_csv("part2.csv", sep="\t")


@pytest.fixture
def run_out_of_memory(monkeypatch):
    return lambda: monkeypatch.setenv("FASTROC_MEMORY_BYTES", "200000")


def command(arguments):
    words = f"evaluate {arguments} --label y --score s --resamples 50 --format json"
    return CliRunner().invoke(app, words.split())


def test_evaluate_files_is_evaluate_on_the_columns():
    options = {"greater_is_better": False, "threshold": -0.5, "n_resamples": 50}
    expected = fastroc.evaluate(FRAME.y, FRAME.t, pos_label="Active", name="t", **options)
    found = fastroc.evaluate_files("a.parquet", label="y", score="t", **options)
    assert found.to_dict() == expected.to_dict()


def test_evaluate_files_warns_of_merged_rows():
    pandas.DataFrame({"id": [*"aab"], "y": [1, 1, 0], "s": [0, 2, 1]}).to_csv("p.csv")
    with pytest.warns(UserWarning, match=r"reduced to its best score: 1 \(a\)"):
        assert fastroc.evaluate_files("p.csv", id="id", **COLUMNS)["roc_auc"].value == 1


@pytest.mark.parametrize("files", ["a.parquet", "a.csv", "part*"])
@pytest.mark.parametrize(
    "options",
    [
        "--missing omit --metric screen",
        "--missing worst --threshold 0.5 --lower-is-better s",
        "--missing omit --by target",
        "--missing omit --score t --method delong --metric roc_auc",
    ],
)
def test_passes_give_the_same_numbers(files, options, run_out_of_memory):
    def printed():
        text = command(f"{files} {options}").stdout
        return json.loads(text, parse_float=lambda number: float(f"{float(number):.11g}"))

    whole = printed()
    run_out_of_memory()
    streamed = printed()
    assert (whole["input"].pop("streamed"), streamed["input"].pop("streamed")) == (False, True)
    if "delong" in options:  # Paired replicates are of rows, which passes do not keep.
        for result in (whole, streamed):
            result["models"] = [
                [model["metrics"]["roc_auc"][key] for key in ("value", "low", "high")]
                for model in result["models"].values()
            ]
    assert streamed == whole


@pytest.mark.parametrize("files", ["a.parquet", "part*"])
@pytest.mark.parametrize("on_dask", [False, True])
@pytest.mark.parametrize(("most_marked", "n_readings"), [(6000, 1), (100, 2)])
def test_labels_are_read_once_if_few_are_not_negative(
    files, on_dask, most_marked, n_readings, run_out_of_memory, monkeypatch
):
    whole = fastroc.evaluate_files(files, **COLUMNS).to_dict()
    read, lengths = labels.Classes.read, []
    monkeypatch.setattr(
        labels.Classes, "read", lambda *call: lengths.append(len(call[1].values)) or read(*call)
    )
    limit = (source, "_MOST_MARKED_SENT") if on_dask else (pieces, "MOST_MARKED")
    monkeypatch.setattr(*limit, most_marked)
    monkeypatch.setattr("fastroc.files.evaluation.connected", nullcontext)  # Dask's own threads.
    run_out_of_memory()
    found = fastroc.evaluate_files(files, scheduler="threads" if on_dask else None, **COLUMNS)
    assert found.to_dict() == whole
    assert sum(lengths) == n_readings * len(FRAME)


@pytest.mark.parametrize("name", ["a.parquet", "a.csv"])
@pytest.mark.parametrize(
    ("column", "cell"), [("y", "hit"), ("s", "high"), ("s", ""), ("target", "A"), ("target", "")]
)
def test_passes_give_the_same_errors(name, column, cell, run_out_of_memory):
    frame = FRAME.dropna().astype(str).reset_index(drop=True)
    frame.loc[5000, column] = cell
    frame.to_parquet("a.parquet", row_group_size=700)
    frame.to_csv("a.csv")
    whole = command(f"{name} --by target").stderr
    assert f"{'line 5002' if name == 'a.csv' else 'row 5001'}: column '{column}'" in whole
    run_out_of_memory()
    assert command(f"{name} --by target").stderr == whole


@pytest.mark.parametrize("option", ["--id target", "--groups target", "--weight t", "--score t"])
def test_what_needs_rows_is_refused_before_any_are_read(option, run_out_of_memory, monkeypatch):
    monkeypatch.setattr("fastroc.files.rows.Part.parse", None)
    run_out_of_memory()
    outcome = command(f"a.parquet {option}")
    assert outcome.exit_code == 2
    assert "needs every row in memory, but about 6,000 rows" in outcome.stderr


def test_standard_input_is_refused_past_memory(run_out_of_memory):
    run_out_of_memory()
    outcome = CliRunner().invoke(app, "evaluate - --label y --score s", input=FRAME.to_csv())
    assert outcome.exit_code == 2
    assert "Save it as a file" in outcome.stderr


def test_a_file_that_changes_between_passes(run_out_of_memory, monkeypatch):
    fold = source.FileSource.fold

    def fold_and_append(self, *arguments):
        found = fold(self, *arguments)
        with open("a.csv", "a") as file:  # noqa: PTH123
            file.write("decoy,0.5,0,a\n")
        return found

    monkeypatch.setattr(source.FileSource, "fold", fold_and_append)
    run_out_of_memory()
    with pytest.raises(ValueError, match=r"a\.csv changed while it was being read"):
        fastroc.evaluate_files("a.csv", **COLUMNS)


def test_a_progress_bar_for_each_pass(run_out_of_memory, capsys):
    run_out_of_memory()
    fastroc.evaluate_files("a.parquet", progress=True, **COLUMNS)
    assert capsys.readouterr().err.count("[........................]   0%") >= 2


def test_on_a_cluster():
    from distributed import LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster:
        on_cluster = f"--scheduler {cluster.scheduler_address}"
        for files in ("a.parquet", "part*"):
            here, there = (
                json.loads(command(f"{files} --missing worst {where}").stdout)
                for where in ("", on_cluster)
            )
            assert there["input"]["streamed"]
            assert there["models"] == here["models"]
        assert "a missing score" in command(f"a.parquet {on_cluster}").stderr
        assert "never gathers them" in command(f"a.parquet --weight t {on_cluster}").stderr


def test_a_scheduler_that_is_not_there_or_has_no_workers(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(source, "_SECONDS_TO_CONNECT", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        outcome = command(f"a.parquet --scheduler 127.0.0.1:{deaf.getsockname()[1]}")
    assert (outcome.exit_code, "cannot be reached" in outcome.stderr) == (2, True)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        outcome = command(f"a.parquet --scheduler {cluster.scheduler_address}")
    assert (outcome.exit_code, "has no workers" in outcome.stderr) == (2, True)


@pytest.mark.parametrize("stored", ["codes", "plain", "categories"])
@pytest.mark.parametrize("streamed", [False, True])
def test_names_are_tidied_however_parquet_stores_them(stored, streamed, run_out_of_memory):
    expected = fastroc.evaluate_files("a.csv", by="target", **COLUMNS).to_dict()
    # The later row groups meet the names in another order, and some with spaces around them.
    untidy = FRAME.assign(y=FRAME.y.where(FRAME.index % 3 > 0, FRAME.y + " "))
    untidy.loc[3000:, "target"] = " " + untidy.target[3000:]
    if stored == "categories":
        untidy = untidy.astype({"y": "category", "target": "category"})
        untidy["y"] = untidy.y.cat.add_categories("unused")
    untidy.to_parquet("b.parquet", row_group_size=700, use_dictionary=stored != "plain")
    if streamed:
        run_out_of_memory()
    assert fastroc.evaluate_files("b.parquet", by="target", **COLUMNS).to_dict() == expected


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_text_in_the_delta_encodings_of_parquet(encoding, run_out_of_memory):
    expected = fastroc.evaluate_files("a.csv", by="target", **COLUMNS).to_dict()
    FRAME.to_parquet("b.parquet", use_dictionary=False, column_encoding={"target": encoding})
    assert fastroc.evaluate_files("b.parquet", by="target", **COLUMNS).to_dict() == expected
    run_out_of_memory()
    assert fastroc.evaluate_files("b.parquet", by="target", **COLUMNS).to_dict() == expected


@pytest.mark.parametrize("use_dictionary", [False, True])
def test_only_a_column_of_few_texts_throughout_is_read_as_codes(use_dictionary):
    late = FRAME.t.astype(str).where(FRAME.index >= 700)
    frame = pandas.DataFrame({"nested": [{"a": 1, "b": 2}] * 6000, "late": late, "y": FRAME.y})
    frame.to_parquet("b.parquet", row_group_size=700, use_dictionary=use_dictionary)
    with files_at(["b.parquet"]) as (file,):
        batch = next(ParquetSheet(file).batches([1, 2]))
    coded = [pyarrow.types.is_dictionary(cells.values.type) for cells in batch]
    assert coded == [False, use_dictionary]


def test_batches_of_codes_are_whole_across_row_groups():
    names = [f"target {row // 50}" for row in range(15_000)]
    kind = pyarrow.dictionary(pyarrow.int8(), pyarrow.string())  # Too narrow for them all.
    groups = [pyarrow.array(names[at : at + 1000], kind) for at in range(0, len(names), 1000)]
    table = pyarrow.table({"t": pyarrow.chunked_array(groups)})
    pyarrow.parquet.write_table(table, "b.parquet", row_group_size=1000)
    with files_at(["b.parquet"]) as (file,):
        sheet = ParquetSheet(file)
        sheet.batch_rows = 9500
        found = [(cells.start, cells.values.to_pylist()) for (cells,) in sheet.batches([0])]
    assert found == [(0, names[:9500]), (9500, names[9500:])]


@pytest.mark.parametrize("streamed", [False, True])
def test_float32_scores_are_widened_beside_a_file_of_float64(streamed, run_out_of_memory):
    narrow = pandas.DataFrame({"y": [1, 0] * 3000, "s": np.float32([0.7, 0.25] * 3000)})
    narrow.to_parquet("narrow.parquet")
    pandas.DataFrame({"y": [1, 0], "s": [np.nan, np.nan]}).to_parquet("wide.parquet")
    if streamed:
        run_out_of_memory()

    def recall(*files):
        return fastroc.evaluate_files(files, threshold=0.7, **COLUMNS)["recall"].value

    assert (recall("narrow.parquet"), recall("narrow.parquet", "wide.parquet")) == (1, 0)
