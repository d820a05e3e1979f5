"""`fastroc screen` and `fastroc demo`, against RDKit's similarities and scikit-learn's AUC."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from fastroc.cli.app import app
from fastroc.screening.demo import read_series
from fastroc.screening.results import Spread

MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
SMILES, ACTIVE = read_series()
ACTIVES = [s for s, active in zip(SMILES, ACTIVE, strict=True) if active][::8][:20]
DECOYS = [s for s, active in zip(SMILES, ACTIVE, strict=True) if not active][::10][:60]


def bits(smiles):
    return [MORGAN.GetFingerprint(Chem.MolFromSmiles(s)) for s in smiles]


def nearest(smiles, queries):
    return [max(DataStructs.BulkTanimotoSimilarity(one, bits(queries))) for one in bits(smiles)]


def auc(actives, decoys, queries):
    labels = [1] * len(actives) + [0] * len(decoys)
    return pytest.approx(roc_auc_score(labels, nearest(actives + decoys, queries)))


def save(name, smiles):
    """Ids are the file's initial and the row."""
    if name.endswith(".sdf"):
        records = [Chem.MolToMolBlock(Chem.MolFromSmiles(s)) + "$$$$\n" for s in smiles]
        lines = [f"{name[0]}{row}{record}" for row, record in enumerate(records)]
    else:
        texts = map(DataStructs.BitVectToFPSText, bits(smiles)) if ".fps" in name else smiles
        lines = [f"{text}\t{name[0]}{row}\n" for row, text in enumerate(texts)]
    Path(name).write_text("".join(lines))


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("a.smi", ACTIVES)
    save("d.smi", DECOYS)


def run(command):
    return CliRunner().invoke(app, command.split())


def screen(options="", files="a.smi d.smi"):
    outcome = run(f"screen {files} --format json --resamples 100 {options}")
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


def value(result, kind="morgan", metric="roc_auc"):
    return result["models"][kind]["metrics"][metric]["value"]


@pytest.mark.parametrize(("suffix", "kind"), [("ism", "morgan"), ("sdf", "morgan"), ("fps", "fps")])
def test_drawn_queries_are_left_out(suffix, kind):
    save(f"a.{suffix}", ACTIVES)
    save(f"d.{suffix}", DECOYS)
    result = screen("--n-queries 3", f"a.{suffix} d.{suffix}")
    queries = [ACTIVES[int(name[1:])] for name in result["queries"]]
    assert (len(set(queries)), result["left_out"]) == (3, {"actives": 3, "decoys": 0})
    assert value(result, kind) == auc([s for s in ACTIVES if s not in queries], DECOYS, queries)
    metrics = ["roc_auc", "average_precision", "ef@0.01", "bedroc@20"]
    assert list(result["models"][kind]["metrics"]) == metrics


def test_copies_of_a_query_are_left_out_but_lookalikes_stay():
    # The two long alcohols differ, but have one fingerprint. Methane has no torsion.
    queries = ["OC(=O)[C@H](C)N", "CCCCCCCCCCO", "C"]
    save("q.smi", queries)
    save("a.smi", [*ACTIVES, "CC(N)C(=O)O", "CCCCCCCCCCCO"])
    save("d.smi", [*DECOYS, "OCCCCCCCCCC", "[CH4]"])
    result = screen("--queries q.smi")
    assert nearest(["CCCCCCCCCCCO"], queries) == [1]
    assert value(result) == auc([*ACTIVES, "CCCCCCCCCCCO"], DECOYS, queries)
    for outcome in (result, screen("--queries q.smi --fingerprint torsion")):
        assert outcome["left_out"] == {"actives": 1, "decoys": 2}


@pytest.mark.parametrize("query", range(3))
def test_copies_are_found_whatever_their_imine_hydrogens_and_atom_maps(query):
    copies = ["NC(=N)c1ccccc1", "[H]/N=C(/N)c1ccccc1", "N[C:1](=N)c1cccc[cH:2]1"]
    save("q.smi", [copies[query]])
    save("a.smi", [*ACTIVES, *copies, "CN=C(N)c1ccccc1"])
    kinds = "morgan", "rdkit", "atom_pair", "torsion", "maccs"
    result = screen("--queries q.smi --fingerprint " + " --fingerprint ".join(kinds))
    assert result["left_out"] == {"actives": 3, "decoys": 0}


def test_a_duplicate_of_a_drawn_query_is_left_out():
    save("a.smi", ACTIVES * 2)
    assert screen("--n-queries 1")["left_out"] == {"actives": 2, "decoys": 0}


def test_unparsed_molecules_are_reported_and_shift_nothing():
    save("q.smi", ["C(", ACTIVES[0]])
    save("d.smi", [DECOYS[0], "c1cc", *DECOYS[1:]])
    outcome = run("screen a.smi d.smi --queries q.smi --resamples 0")
    assert "d.smi, line 2 does not parse" in outcome.stderr
    assert "q.smi, line 1 does not parse" in outcome.stderr
    assert "Not parsed: 1 of the decoys, 1 of the queries." in " ".join(outcome.stdout.split())
    result = screen("--queries q.smi")
    assert value(result) == auc(ACTIVES[1:], DECOYS, ACTIVES[:1])
    assert [molecule["id"] for molecule in result["files"]["decoys"]["unparsed"]] == ["d1"]
    assert screen("--queries q.smi --missing worst")["models"]["morgan"]["n_ranked_last"] == 1


def test_repeats_are_evaluated_apart_on_shared_queries():
    options = "--repeats 4 --fingerprint morgan --fingerprint maccs"
    result = screen(options)
    repeats = result["repeats"]
    assert len({tuple(repeat["queries"]) for repeat in repeats}) == 4
    assert value(repeats[0], "maccs") == value(screen("--fingerprint maccs"), "maccs")
    assert screen("--seed 1")["queries"] != repeats[0]["queries"]
    aucs = [repeat["models"]["morgan"]["metrics"]["roc_auc"] for repeat in repeats]
    values, lows, highs = ([one[key] for one in aucs] for key in ("value", "low", "high"))
    assert list(result["over_repeats"]["models"]["morgan"]["roc_auc"].values()) == pytest.approx(
        [np.mean(values), min(values), max(values), np.mean(lows), np.mean(highs)]
    )
    difference = result["over_repeats"]["differences"][0]
    assert (difference["a"], difference["metric"]) == ("morgan", "roc_auc")
    gap = np.mean([value(repeat) - value(repeat, "maccs") for repeat in repeats])
    assert difference["mean"] == pytest.approx(gap)
    printed = run(f"screen a.smi d.smi {options} --resamples 0").stdout
    assert f"{min(values):.3f} to {max(values):.3f}" in printed
    assert "interval" not in printed


def test_a_tiny_figure_keeps_its_digits_over_repeats():
    spread = Spread(0.00042, 0.00031, 0.00058, -0.000001, 0.0009)
    assert spread.cells() == ["0.00042", "0.00031 to 0.00058", "0.00000 to 0.00090"]


def test_scores_file_gives_the_same_result_and_keeps_ids_text():
    Path("d.smi").write_text(Path("d.smi").read_text().replace("\td0\n", '\t=T("a,b")\n'))
    result = screen("--repeats 2 --scores out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [row["id"] for row in rows if not row["morgan_2"]] == result["repeats"][1]["queries"]
    assert (rows[20]["id"], rows[20]["line"], rows[20]["active"]) == ('\'=T("a,b")', "1", "0")
    again = run("evaluate out.csv --label active --score morgan_2 --missing omit --format json")
    assert value(json.loads(again.stdout), "morgan_2") == value(result["repeats"][1])


def test_a_failed_write_keeps_the_old_scores(monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", full_disk)
    assert "No space left" in run("screen a.smi d.smi --scores out.csv").stderr
    assert Path("out.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.smi", "d.smi", "out.csv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.smi none.smi", "none.smi cannot be read"),
        ("a.smi ./a.smi", "both the actives and the decoys"),
        ("a.smi bad.smi", "No molecule in bad.smi parses. Line 1"),
        ("a.smi d.fps", "every file must be FPS"),
        ("short.fps d.fps", "short.fps (unknown kind, 8 bits) cannot be compared with d.fps"),
        ("short.fps d.fps --bits 8", "FPS files hold their fingerprints"),
        ("a.smi d.smi --n-queries 20", "leave none to find"),
        ("a.smi d.smi --queries a.smi", "Every molecule in a.smi is a query"),
        ("a.smi d.smi --queries a.smi --repeats 2", "Drop them, or --queries"),
        ("a.smi d.smi --fingerprint ecfp", "--fingerprint is 'ecfp', not one of morgan"),
        ("a.smi d.smi --fingerprint maccs --bits 64", "drop --bits"),
        ("a.smi d.smi --radius 99", "--radius"),
        ("a.smi d.smi --metric f1", "fastroc evaluate"),
        ("a.smi d.smi --scores link.csv", "also an input"),
        ("a.smi d.smi --scores bad.smi", "End it with .csv"),
        ("a.smi d.smi --scores none/out.csv", "does not exist"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    save("bad.smi", ["C("])
    save("d.fps", DECOYS[:2])
    Path("short.fps").write_text("0f\ta\n")
    Path("link.csv").symlink_to("d.smi")
    outcome = run(f"screen {arguments}")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_muv_lists_are_read_as_they_are(data_dir):
    for role in ("actives", "decoys"):
        Path(f"{role}.dat.gz").symlink_to(data_dir / "muv" / f"cmp_list_MUV_846_{role}.dat.gz")
    model = screen(files="actives.dat.gz decoys.dat.gz")["models"]["morgan"]
    assert (model["n"], model["n_positive"]) == (15_025, 25)


def test_demo_compares_models_on_the_whole_series():
    outcome = run("demo --format json")
    result = json.loads(outcome.stdout)
    assert "ChEMBL" in outcome.stderr
    assert list(result["models"]) == ["forest", "logistic", "tree"]
    assert {model["n"] for model in result["models"].values()} == {1017}
    # A model scored on its own training rows would be near 1.
    assert 0.7 < value(result, "tree") < value(result, "forest") < 0.97
    assert result["differences"]
