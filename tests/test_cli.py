"""The command line, from a file's bytes to what is printed."""

import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

import fastroc
from fastroc.cli.app import app

# Of the 9 pairs of a positive and a negative, 7 are in order and 1 is tied.
CLEAN = "id,y,s\na,1,0.9\nb,1,0.8\nc,0,0.5\nd,1,0.4\ne,0,0.4\nf,0,0.1\n"
AUC = 7.5 / 9
WORDS = CLEAN.replace(",1,", ",active,").replace(",0,", ",decoy,")


@pytest.fixture
def run(tmp_path):
    def evaluate(content, *options, name="scores.csv", label="y", score="s"):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        arguments = ["evaluate", str(path), "--label", label, "--score", score, *options]
        return CliRunner().invoke(app, arguments)

    return evaluate


@pytest.fixture
def measure(run):
    def model(content, *options, **names):
        outcome = run(content, "--format", "json", "--resamples", "0", *options, **names)
        assert outcome.exit_code == 0, outcome.output
        (result,) = json.loads(outcome.stdout)["models"].values()
        return result | {name: metric["value"] for name, metric in result["metrics"].items()}

    return model


def printed(outcome):
    return {key: value for key, value in json.loads(outcome.stdout).items() if key != "input"}


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.upper(),
        CLEAN.replace("\nc", "\n\n,,\nc"),
        CLEAN.replace("a,1", "#a,1.0").replace("c,0", "#c,0.00"),
        CLEAN.replace(",1,", ",TRUE,").replace(",0,", ",False,"),
        CLEAN.replace(",0,", ",-1,"),
        CLEAN.replace("a,", '"a, ""quoted""\nand broken",'),
        CLEAN.replace("\n", "\r\n").replace("id", '"compound\nid"'),
    ],
)
def test_ways_of_saving_give_the_clean_result(measure, content):
    result = measure(content)
    assert (result["n"], result["n_positive"], result["n_omitted"]) == (6, 3, 0)
    assert result["roc_auc"] == pytest.approx(AUC)


def test_names_and_paths_stay_text(measure, tmp_path):
    (tmp_path / "it's 1.csv").write_text("y,s\n1,0\n0,1\n")
    score = 's\'); select "x" --'
    content = CLEAN.replace("id,y,s", 'id,c0,"s\'); select ""x"" --"')
    result = measure(content, name="it's [1].csv", label="c0", score=score)
    assert result["roc_auc"] == pytest.approx(AUC)


def test_late_fractions_and_classes_are_not_read_as_the_early_rows_suggest(measure):
    result = measure("y,s\n" + "0,0\n" * 140_000 + "1,0.4\n")
    assert (result["n"], result["roc_auc"]) == (140_001, 1)


def test_positive_class_and_direction(measure, run):
    assert "label 'active'" in run(WORDS, "--positive", "Active", "--resamples", "0").stdout
    assert measure(WORDS, "--positive", "Active")["roc_auc"] == pytest.approx(AUC)
    assert measure(CLEAN, "--positive", "0")["roc_auc"] == pytest.approx(1 - AUC)
    flipped = measure(CLEAN, "--lower-is-better", "s", "--threshold", "s=0.4")
    assert (flipped["roc_auc"], flipped["recall"]) == pytest.approx((1 - AUC, 1 / 3))


def test_missing_cells_are_counted(measure):
    content = CLEAN + "g,NA,0.3\nh,1,\n"
    omitted, worst = (measure(content, "--missing", policy) for policy in ("omit", "worst"))
    assert (omitted["n"], omitted["n_omitted"], omitted["roc_auc"]) == pytest.approx((6, 2, AUC))
    assert (worst["n"], worst["n_omitted"], worst["roc_auc"]) == pytest.approx((7, 1, 7.5 / 12))
    assert measure(CLEAN + "g,,\n")["n_omitted"] == 1


@pytest.mark.parametrize("base", [2**53, -(2**53) - 9, 2**63 - 10])
def test_long_integers_do_not_tie(measure, base):
    content = "y,s\n" + "".join(f"{step % 2},{base + step}\n" for step in range(4))
    result = measure(content + "1,\n", "--missing", "omit", "--threshold", str(base + 1))
    assert (result["n"], result["roc_auc"]) == (4, 0.75)
    assert result["confusion_matrix"] == [[1, 1], [0, 2]]
    assert measure(content + "1,NA\n", "--missing", "worst")["roc_auc"] == 0.5


def test_large_floats_stay_floats(measure):
    assert measure(f"y,s\n0,0.5\n1,1e300\n1,{2**60}\n")["roc_auc"] == 1


def test_several_scores_and_targets_reach_the_library(run):
    rng = np.random.default_rng(0)
    labels, targets = rng.integers(0, 2, 120), rng.choice(["01", "1", "NA"], 120)
    scores = {"s": rng.normal(labels), "t": rng.normal(-labels)}
    rows = map("{},{},{},{}\n".format, labels, *scores.values(), targets)
    content = "y,s,t,target\n" + "".join(rows) + ",,,\n"
    arguments = ["--score", "t", "--lower-is-better", "t", "--resamples", "50", "--format", "json"]
    options = {"pos_label": "1", "greater_is_better": {"s": True, "t": False}, "n_resamples": 50}
    compared = fastroc.compare(labels.astype(str), scores, **options)
    assert printed(run(content, *arguments)) == compared.to_dict()
    by_target = fastroc.evaluate_targets(labels.astype(str), scores, targets, **options)
    assert printed(run(content, *arguments, "--by", "target")) == by_target.to_dict()


def test_every_option_reaches_the_library(run):
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(0, 2, 200), rng.integers(1, 4, 200)
    scores = rng.normal(labels)
    content = "y,s,w\n" + "".join(map("{},{},{}\n".format, labels, scores, weights))
    options = (
        "--weight w --threshold 0.5 --metric roc_auc --metric f1 --resamples 50 --seed 3 "
        "--confidence 0.9 --method percentile --stratify yes --jobs 1"
    )
    expected = fastroc.evaluate(
        labels.astype(str),
        scores,
        pos_label="1",
        name="s",
        sample_weight=weights,
        threshold=0.5,
        metrics=["roc_auc", "f1"],
        n_resamples=50,
        random_state=3,
        confidence_level=0.9,
        method="percentile",
        stratify=True,
        n_jobs=1,
    )
    assert printed(run(content, *options.split(), "--format=json")) == expected.to_dict()
    assert run(content, *options.split()).stdout == f"{expected}\n"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, "", "does not exist"),
        ("", "", "is empty"),
        ("id,y,s\n", "", "no rows"),
        (CLEAN.encode("utf-16"), "", "not UTF-8"),
        (CLEAN.replace("a,1", "a,é").encode("latin-1"), "", "not UTF-8"),
        (CLEAN.replace("id", "s"), "", "2 columns called 's'"),
        (CLEAN, "--weight idd", "Did you mean 'id'? Its columns are 'id', 'y', 's'."),
        (CLEAN + '\n"g\ng",1,0.2\nh,0,high\n', "", "line 11: column 's' has 'high'"),
        (CLEAN + "g,1,inf\n", "--missing omit", "line 8: column 's' has 'inf'"),
        (CLEAN + "g,1,NA\n", "", "line 8: column 's' has 'NA', a missing score"),
        (CLEAN.replace("a,1", "a,l"), "", "line 2: column 'y' has 'l', a third label"),
        (CLEAN + "g,1\n", "", "line 8: the header has 3 cells, but this row has 2"),
        (CLEAN + "g,1,0,5\n", "", "line 8: the header has 3 cells, but this row has 4"),
        (CLEAN.replace("c,", '"c,'), "", "line 4"),
        ("y,s,w\n1,1,1\n0,0,-2\n", "--weight w", "line 3: column 'w' has '-2'"),
        ("y,s\n1,1\n1,0\n", "", "both a positive and a negative class"),
        ("y,s\n1,1\n0,\n", "--missing omit", "--label"),
        (
            WORDS.replace("active", "good"),
            "",
            "holds 'decoy', 'good'. Say which is the positive class with --positive",
        ),
        (WORDS, "--positive hit", "--positive is 'hit'"),
        (None, "--score s", "--score names 's' twice"),
        (None, "--score t --threshold s=1", "--threshold is not given for 't'"),
        (None, "--lower-is-better --threshold -50", "needs a value: --lower-is-better COL"),
        (None, "--lower-is-better", "needs a value: --lower-is-better COL"),
        (None, "--positive --format=json", "--positive needs a value"),
        (CLEAN.replace("c,", "A,"), "--by id", "has 'A', which may or may not be the target 'a'"),
        (CLEAN, "--by y", "--by names 'y', which holds labels or scores"),
        (CLEAN.replace("c,", " ,"), "--by id", "line 4: column 'id' has '', but --by needs"),
        (f"y,s\n0,0.5\n1,{2**53 + 1}\n", "", "line 3: column 's' has '9007199254740993', an int"),
        (f"y,s\n0,{2**70}\n1,{2**70 + 1}\n", "", "line 3"),
        (None, "--lower-is-better t", "--lower-is-better names 't'"),
        (None, "--threshold t=1", "--threshold names 't'"),
        (None, "--threshold nan", "--threshold must be a finite number"),
        (None, "--threshold 1 --threshold s=2", "given twice"),
        (None, "--confidence 95", "--confidence must lie between 0 and 1"),
        (None, "--metric rocauc", "--metric is 'rocauc', which is unknown. Did you mean 'roc_auc'"),
        (None, "--metric f1", "Pass --threshold"),
    ],
)
def test_mistakes_are_explained(run, content, options, message):
    outcome = run(content, *options.split())
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_ames(measure, data_dir):
    content = (data_dir / "ames" / "predictions.csv").read_bytes()
    result = measure(content, label="mutagenic", score="forest")
    assert result["n"] == 4879
    assert result["roc_auc"] == pytest.approx(0.8739, abs=5e-5)
    assert result["average_precision"] == pytest.approx(0.8888, abs=5e-5)


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["--help"], "demo"),
        (["evaluate", "--help"], "--label"),
        (["screen", "--help"], "--queries"),
        (["--version"], fastroc.__version__),
    ],
)
def test_help_needs_no_heavy_library(arguments, printed):
    outcome = python(
        "import runpy, sys; sys.modules.update(numpy=None, numba=None, duckdb=None, pyarrow=None)\n"
        f"sys.argv[1:] = {arguments}; runpy.run_module('fastroc', run_name='__main__')"
    )
    assert outcome.returncode == 0, outcome.stderr
    assert printed in outcome.stdout


@pytest.mark.parametrize(
    ("library", "command"),
    [("typer", "demo"), ("duckdb", "evaluate f.csv --label y --score s"), ("rdkit", "demo")],
)
def test_a_missing_library_is_named(library, command):
    outcome = python(
        f"import sys; sys.modules[{library!r}] = None; from fastroc.cli import main\n"
        f"sys.argv[1:] = {command.split()}; main()"
    )
    assert outcome.returncode == 2
    assert outcome.stderr.splitlines()[-1].startswith(f"Error: the command line needs {library},")
