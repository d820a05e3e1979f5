"""Formats, dialects, joins and outputs of `fastroc evaluate`."""

import csv
import gzip
import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from uuid import UUID

import numpy as np
import openpyxl
import pandas
import pyarrow.parquet
import pytest
from typer.testing import CliRunner

import fastroc
from fastroc.cli.app import app

CLEAN = "id,y,s\na,1,0.9\nb,1,0.8\nc,0,0.5\nd,1,0.4\ne,0,0.4\nf,0,0.1\n"
AUC = 7.5 / 9
FRAME = pandas.read_csv(io.StringIO(CLEAN))
USUAL = "--label y --score s"
# Two poses of a and of c, an id with no label (x) and one with no score (z).
POSES = "name,e\na,-1\nb,-8\nc,-5\na,-9\nd,-4\ne,-4\nf,-1\nc,\nx,-7\n"
LABELS = "id,y\nz,1\nf,0\ne,0\nd,1\nc,0\nb,1\na,1\na,1\n,0\n,1\n"
JOIN = "p.csv --score e --lower-is-better e --id name --labels l.csv --labels-id id --label y"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {"a.csv": CLEAN, "p.csv": POSES, "l.csv": LABELS}.items():
        save(name, content)


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def run(arguments, stdin=None):
    return CliRunner().invoke(app, ["evaluate", *shlex.split(arguments)], input=stdin)


def result(arguments, stdin=None):
    outcome = run(f"--resamples 0 {arguments} --format json", stdin)
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


def figures(arguments, stdin=None):
    model = next(iter(result(arguments, stdin)["models"].values()))
    return model["n"], model["n_omitted"], pytest.approx(model["metrics"]["roc_auc"]["value"])


def error(arguments):
    outcome = run(arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, ""), outcome.output
    return outcome.stderr


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


def sdf(rows):
    block = "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V2000\nM  END\n"
    return "".join(f"{name}{block}> <y>\n{y}\n\n>  <s> (1)\n{s}\n\n$$$$\n" for name, y, s in rows)


@pytest.mark.parametrize(
    "content",
    [
        "The y and s of a screen\n\n" + CLEAN,
        'Run "7,,\n# made today\n' + CLEAN,
        "sep=;\r\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace("0.", '"0,').replace("\n", '"\n').replace('s"', "s"),
        CLEAN.replace(",", " "),
        "  " + CLEAN.replace(",", "   ").replace("\n", " \n "),
        "# " + CLEAN.replace(",", " "),
        CLEAN.replace(",", " ").replace("c 0", "c  0"),
        CLEAN.replace("\nc", "\r\nc").replace("\ne", "\re"),
        CLEAN.replace("\n", "\r\n", 1),
        CLEAN.replace("\nc", "\n  \t \nc") + " ",
        CLEAN.replace("\n", ",\n", 1),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",1,", ",Yes ,").replace(",0,", ",no,"),
        CLEAN.replace(",1,", ",Active,").replace(",0,", ",INACTIVE,"),
        CLEAN.replace(",", ";").replace(";1;", ";1,0;").replace("0.1", "\N{MINUS SIGN}1"),
        gzip.compress(CLEAN.encode()),
        sdf(FRAME.values),
        FRAME.to_parquet(),
        FRAME.astype({"y": bool, "s": "float32"}).to_parquet(row_group_size=2),
        FRAME.astype(str).astype({"y": "category"}).to_parquet(),
    ],
    ids=lambda content: repr(content[:30]),
)
def test_files_and_standard_input_give_the_clean_result(content):
    save("saved", content)
    assert figures(f"saved {USUAL}") == (6, 0, AUC)
    assert figures(f"- {USUAL}", content) == (6, 0, AUC)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_the_error_names_the_option_for_other_encodings(encoding):
    save("a.csv", CLEAN.replace("a,", "é,").encode(encoding))
    assert "--encoding" in error(f"a.csv {USUAL}")
    assert figures(f"a.csv {USUAL} --encoding {encoding}") == (6, 0, AUC)


def test_a_file_that_turns_irregular_late_loses_and_repeats_no_row():
    rows = "".join(f"{n % 2},{n}\n" for n in range(600_000))
    save("a.csv", f"title\ny,s\n{rows},\n \n1,-1\r\n0,-2\n")
    assert figures(f"a.csv {USUAL}")[:2] == (600_002, 0)


@pytest.mark.parametrize(
    "content",
    [
        'id,y,s\na,  "1",  "0.9"\nbb, "1", "0.8"\n' + CLEAN[CLEAN.index("c,") :],
        CLEAN.replace("\nc", '\n  "",,\nc'),
    ],
)
def test_quotes_after_several_spaces_are_no_part_of_a_cell(content):
    save("a.csv", content)
    assert figures(f"a.csv {USUAL}") == (6, 0, AUC)
    save("a.csv", content + '  "Total",1,2.5\n')
    assert "row of totals" in error(f"a.csv {USUAL}")


def test_a_target_in_aligned_quotes_is_one_target():
    save("a.csv", "id,t,y,s\n" + "".join(f'{f"{n},":<4}"T", {n % 2}, {n}\n' for n in range(14)))
    found = fastroc.evaluate_files("a.csv", label="y", score="s", by="t", n_resamples=0)
    assert list(found.comparisons) == ["T"]


def test_excel():
    rows = [["My screen"], [], ["ID ", "Y", "S"], *FRAME.values.tolist()]
    workbook("a.xlsx", notes=[["nothing"]], data=rows)
    assert figures(f"a.xlsx {USUAL}") == (6, 0, AUC)
    workbook("a.xlsx", data=rows, more=[*rows, ["g", None, "x"]])
    assert "Choose one with --sheet" in error(f"a.xlsx {USUAL}")
    assert figures(f"a.xlsx {USUAL} --sheet data") == (6, 0, AUC)
    assert "row 10: column 'S' has 'x'" in error(f"a.xlsx {USUAL} --sheet more")


def test_numeric_ids_match_across_formats():
    workbook("l.xlsx", data=[["id", "y"], [1, 1], [20000000000, 0]])
    pandas.DataFrame({"id": [2e10, 1.0], "s": [0, 1]}).to_parquet("s.parquet")
    assert figures(f"s.parquet {USUAL} --labels l.xlsx --id id") == (2, 0, 1)


@pytest.mark.parametrize(
    "stored",
    [
        lambda bits: bits.cast("float32").cast("float16"),
        lambda bits: bits.cast("string").cast(pyarrow.decimal32(3, 0)),
        lambda bits: bits.cast("string").cast("binary"),
        lambda bits: pyarrow.ExtensionArray.from_storage(pyarrow.bool8(), bits),
        lambda bits: pyarrow.ExtensionArray.from_storage(pyarrow.json_(), bits.cast("string")),
    ],
    ids=["float16", "decimal32", "binary", "bool8", "json"],
)
def test_labels_and_targets_in_parquet_types_that_are_seldom_used(stored):
    labels, targets = (
        stored(pyarrow.array(bits, pyarrow.int8())) for bits in ([*FRAME.y, None], [1] * 7)
    )
    table = pyarrow.table({"y": labels, "t": targets, "s": [*FRAME.s, 0]})
    pyarrow.parquet.write_table(table, "a.parquet")
    assert figures(f"a.parquet {USUAL}") == (6, 1, AUC)
    found = fastroc.evaluate_files("a.parquet", label="y", score="s", by="t", n_resamples=0)
    assert list(found.comparisons) == ["1"]


def test_uuids_match_their_text_and_other_bytes_are_refused():
    ids = [UUID(int=2**127 + n) for n in range(6)]
    FRAME.assign(id=ids)[::-1].to_csv("l.csv")
    raw = pyarrow.array([each.bytes for each in ids], pyarrow.binary(16))
    columns = {"id": raw.cast(pyarrow.uuid()), "raw": raw, "s": FRAME.s}
    pyarrow.parquet.write_table(pyarrow.table(columns), "a.parquet")
    join = f"a.parquet {USUAL} --labels l.csv --labels-id id"
    assert figures(f"{join} --id id") == (6, 0, AUC)
    assert "column 'raw' holds bytes that are not UTF-8" in error(f"{join} --id raw")


def test_several_files_are_one_table_whatever_their_format_and_order_of_columns():
    FRAME[:2].to_csv("part1.csv", sep=";")
    FRAME[2:][["s", "y"]].to_parquet("part2.parquet")
    assert figures(f"'part*' {USUAL}") == (6, 0, AUC)
    assert "would count twice" in error(f"'part*' ./part1.csv {USUAL}")
    assert "matches no file" in error(f"'x*' {USUAL}")


def test_true_and_false_as_scores():
    save("a.csv", "y,s\n1,TRUE\n1,False\n0,false\n")
    assert figures(f"a.csv {USUAL}") == (3, 0, 0.75)


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    save("a.csv", "y\ts\n1\t1,234\n0\t950\n")
    assert "line 2: column 's' has '1,234', in which the comma" in error(f"a.csv {USUAL}")
    assert figures(f"a.csv {USUAL} --decimal-comma") == (2, 0, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "g,1,1_0\n", "line 8: column 's' has '1_0'"),
        (CLEAN + 'g,1,"0,5"\n', "has '0,5', but there is also '0.9' in a.csv, line 2"),
        ("title\n\n" + CLEAN + "Total,3,3.1\n", "line 10: column 'id' has 'Total'"),
        ("title\n\n" + CLEAN + "all,3,3.1\n", "line 10: column 'y' has '3', a third label"),
        (CLEAN + "Total,,3.1\n", "line 8: column 'id' has 'Total'"),
        (CLEAN + CLEAN, "line 8"),
        ('y,s,id\n1,1,a\n0,0,"b\n1,0,c\n', "line 3"),
        (gzip.compress((CLEAN + "g,1,0.25\n" * 9000).encode())[:-12], "not a whole gzip file"),
        (sdf([("a", 1, 2), ("b", 0, "x")]), "record at line 13: column 's' has 'x'"),
        (sdf([("a", 1, 2), ("b", 0, "")]), "a missing score"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_faults_are_located(content, message):
    save("a.csv", content)
    assert message in error(f"a.csv {USUAL}")


@pytest.mark.parametrize(("cut", "n"), [("6", 2), (">=6", 2), (">6", 1), ("<6", 1), ("<= 6", 2)])
def test_labels_cut_from_measurements(cut, n):
    save("a.csv", "y,s\n5.5,1\n6,2\n7.25,3\n,4\n")
    model = result(f"a.csv {USUAL} --cut '{cut}'")["models"]["s"]
    assert (model["n_positive"], model["n_omitted"]) == (n, 1)


def test_a_join_keeps_best_poses_and_accounts_for_every_id():
    assert "l.csv, line 2: column 'id' has 'z', an id with a label but no score" in error(JOIN)
    assert figures(f"{JOIN} --missing omit") == (6, 2, AUC)
    assert figures(f"{JOIN} --missing worst") == (7, 1, 7.5 / 12)
    assert figures(f"{JOIN} --missing omit --poses all") == (7, 3, 8 / 12)
    account = result(f"{JOIN} --missing omit")["input"]
    assert account["repeated_ids"] == {"n": 2, "examples": ["a", "c"]}
    assert account["repeated_label_ids"] == {"n": 1, "examples": ["a"]}
    assert account["ids_without_label"] == {"n": 1, "examples": ["x"]}
    assert account["ids_without_score"] == {"n": 1, "examples": ["z"]}
    table = " ".join(run(f"{JOIN} --missing omit --report r.html").stdout.split())
    assert (account["n_label_rows_without_id"], len(account["notes"])) == (2, 5)
    assert all(note in table and note in Path("r.html").read_text() for note in account["notes"])


@pytest.mark.parametrize("listed", ["a\nb\nd\n", "ID\r\n a\r\n\r\nb\r\nd", "n,id\n1,a\n2,b\n3,d\n"])
def test_a_list_of_actives(listed):
    save("actives.txt", listed)
    assert figures("a.csv --score s --id id --actives actives.txt") == (6, 0, AUC)


def test_header_of_a_list_is_not_taken_for_a_failed_docking():
    save("a.csv", "id,s\nZ1,1\nZ2,0\n")
    save("actives.txt", "compound\nZ1\n")
    command = "a.csv --score s --id id --actives actives.txt --missing worst"
    assert "looks like a header" in error(command)
    assert figures(f"{command} --labels-id compound") == (2, 0, 1)


def test_ids_that_look_the_same_match():
    save("a.csv", "id,s\n\u00e9 1,1\nb,0\n")
    save("actives.txt", "e\u0301\u00a01\n")
    assert figures("a.csv --score s --id id --actives actives.txt") == (2, 0, 1)


def test_joins_that_cannot_be_right_are_refused():
    save("l.csv", LABELS + "b,0\n")
    assert "line 12: column 'y' has '0', but the same id, 'b', has '1' in l.csv, line 7" in error(
        JOIN
    )
    save("l.csv", LABELS.upper())
    assert "No id of p.csv ('a', 'b', 'c') is among those of l.csv ('Z'" in error(JOIN)
    assert "Name that column with --id" in error(f"a.csv {USUAL} --labels l.csv")


def test_each_file_as_a_model():
    save("b.csv", "id,y,s\nf,0,3\nb,1,2\nb,1,4\nc,0,5\ng,1,9\n")
    found = result(f"a.csv b.csv {USUAL} --id id --per-file --missing omit")
    aucs = {name: model["metrics"]["roc_auc"]["value"] for name, model in found["models"].items()}
    assert aucs == {"a": 1, "b": 0.5}
    assert found["input"]["repeated_ids"]["examples"] == ["b"]
    assert found["input"]["ids_not_in_every_file"]["examples"] == ["a", "d", "e", "g"]


def test_poses_reduce_within_each_target():
    save("a.csv", "t,id,y,s\nA,a,1,1\nA,b,0,2\nA,a,1,3\nB,a,0,9\nB,b,1,2\n")
    targets = result(f"a.csv {USUAL} --id id --by t")["targets"]
    assert [t["models"]["s"]["metrics"]["roc_auc"]["value"] for t in targets.values()] == [1, 0]


def test_groups_and_scaffolds_reach_the_library():
    rng = np.random.default_rng(0)
    smiles = [f"C1{'C' * ring}1{'O' * tail}" for ring, tail in rng.integers(2, 16, (90, 2))]
    frame = pandas.DataFrame({"y": rng.integers(0, 2, 90), "s": rng.random(90), "smi": smiles})
    frame.to_csv("a.csv")
    for option, groups in (("groups", smiles), ("scaffolds", fastroc.chem.scaffolds(smiles))):
        expected = fastroc.evaluate(frame.y, frame.s, groups=groups, n_resamples=99, name="s")
        found = result(f"a.csv {USUAL} --{option} smi --resamples 99")
        assert found["models"] == expected.to_dict()["models"]
    save("a.csv", CLEAN.replace("c,", ","))
    assert "line 4: column 'id' has '', but --groups needs" in error(f"a.csv {USUAL} --groups id")


def test_hints_point_and_never_flip():
    rng = np.random.default_rng(0)
    y = np.arange(2000) < 40
    pandas.DataFrame({"y": y, "s": rng.normal(-2.0 * y)}).to_csv("a.csv")
    outcome = run(f"a.csv {USUAL} --format json")
    assert json.loads(outcome.stdout)["models"]["s"]["metrics"]["roc_auc"]["high"] < 0.5
    assert "pass --lower-is-better 's'" in outcome.stderr
    assert "--metric screen" in outcome.stderr
    assert "Hint" not in run(f"a.csv {USUAL} --lower-is-better s --metric screen").stderr


def test_csv_has_every_figure_and_keeps_names_text():
    save("a.csv", "y,s,=1+1,t\n1,1,0,@x\n0,0,1,@x\n1,1,1,b\n0,0,0,b\n")
    outcome = run(f"a.csv {USUAL} --score =1+1 --by t --metric roc_auc --format csv")
    rows = list(csv.DictReader(io.StringIO(outcome.stdout)))
    found = {(r["kind"], r["target"], r["model"], r["versus"]): float(r["value"]) for r in rows}
    assert len(found) == len(rows) == 9
    assert found["metric", "'@x", "'=1+1", ""] == 0
    assert found["mean", "", "'=1+1", ""] == found["mean difference", "", "s", "'=1+1"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.html --report a.html", "also an input"),
        ("'*.html' --report a.html", "also an input"),
        ("a.html --report link", "also an input"),
        ("a.csv --id id --labels a.html --report a.html", "also an input"),
        ("a.html --report p.csv", "End it with .html"),
        ("p.csv --report none/r.html", "does not exist"),
    ],
)
def test_a_bad_report_path_fails_first(arguments, message):
    save("a.html", CLEAN)
    Path("link").symlink_to("a.html")
    assert message in error(f"{arguments} {USUAL}")
    assert (Path("a.html").read_text(), Path("p.csv").read_text()) == (CLEAN, POSES)


def test_an_ascii_locale_and_a_closed_pipe_are_no_crash():
    save("a.csv", CLEAN.replace(",1,", ",é,"))
    command = [sys.executable, "-m", "fastroc", "evaluate", "a.csv", *USUAL.split()]
    command += ["--positive", "é", "--resamples", "0"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"\\xe9" in subprocess.run(command, env=ascii_only, capture_output=True).stdout
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


MEASURED = "id,y,s\na,7,0.9\nb,8,0.3\nc,5,0.5\nd,4,0.4\n"
CUT = f"a.csv {USUAL} --cut '>=6'"


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("Median,6,0.45\n", "line 6: column 'id' has 'Median'"),
        ("Total,24,2.1\ne,7,0.2\n", "line 6: column 'id' has 'Total'"),
        ("Mean,6,0.5\nMax,8,0.9\n", "line 6: column 'id' has 'Mean'"),
        ("e,<7,0.1\n", "line 6: column 'y' has '<7', which may lie on either side"),
        ("e,<=6,0.1\n", "has '<=6', which may"),
        ("e,>5,0.1\n", "has '>5', which may"),
        ("e,<,0.1\n", "has '<'"),
    ],
)
def test_rows_that_must_not_pass_for_measurements(rows, said):
    save("a.csv", MEASURED + rows)
    assert said in error(CUT)


def test_totals_after_an_empty_cell():
    save("a.csv", "n,id,y,s\n1,a,7,0.9\n2,b,4,0.1\n,Total,11,1\n")
    assert "line 4: column 'id' has 'Total'" in error(CUT)


def test_a_bound_that_settles_the_class():
    save("a.csv", MEASURED + "e,<6,0.1\nf, ≥ 6,1\ng,<=5.5,0\nh,,0\n")
    assert figures(CUT) == (7, 1, 10 / 12)


def test_points_that_may_mark_thousands():
    arguments = f"a.csv {USUAL} --cut '<100'"
    save("a.csv", "y;s\n12;0,9\n850;0,8\n1.200;0,5\n")
    assert "line 4: column 'y' has '1.200', in which the point" in error(arguments)
    save("a.csv", "y;s\n12;-7.123\n850;-8.001\n1.25;0\n")
    assert figures(arguments) == (3, 0, 1)


def test_a_header_sorted_in_among_the_rows():
    save("a.csv", "a,1,-9\nb,0,-8\nid,y,s\nc,1,1\nd,0,2\n")
    assert "line 1: 'a, 1, -9' looks like data" in error(f"a.csv {USUAL}")
    workbook("a.xlsx", data=[[1, -9], ["y", "s"], [1, 1], [0, 2]])
    assert "row 1: '1, -9' looks like data" in error(f"a.xlsx {USUAL}")
    save("a.csv", "exhaustiveness,is,8\n" + CLEAN)
    assert figures(f"a.csv {USUAL}") == (6, 0, AUC)


@pytest.mark.parametrize("gap", ["NA", "nan", "#N/A"])
def test_ids_that_may_be_missing_are_not_merged_as_poses(gap):
    save("a.csv", CLEAN.replace("b,", f"{gap},"))
    assert figures(f"a.csv {USUAL} --id id") == (6, 0, AUC)
    save("a.csv", CLEAN.replace("b,", f"{gap},").replace("d,1", f"{gap},1"))
    assert f"line 3: column 'id' has '{gap}', as do other rows" in error(f"a.csv {USUAL} --id id")
