"""The commands of docs/recipes.md, on real files as their authors published them."""

import json
import re
import shlex
from pathlib import Path

import pandas
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from fastroc.cli.app import app

PAGE = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text().replace("\\\n", "")
COMMANDS = [" ".join(line.split()) for line in re.findall(r"^fastroc (.*)", PAGE, re.MULTILINE)]
FILES = {
    "predictions.csv": "ames/predictions.csv",
    "patients.csv": "asah/aSAH.csv",
    "markers.csv": "delong1988/ovarian.csv",
    "energies.csv": "dock_egfr/dud_egfr.csv",
    "programs.csv": "pparg/pparg.csv",
    "docked.csv": "diffdock_abl1/diffdock_scores_rank1.csv",
    "report.txt": "rdock_hivpr/dataforR_uq.txt",
    "ligands.txt": "rdock_hivpr/ligands.txt",
    "preds.csv": "chemprop_nras/test_preds_class2.csv",
    "test.csv": "chemprop_nras/test_full.csv",
    "poses.sdf.gz": "gnina_parp1/chembl_parp1_0005.sdf.gz",
    "affinities.tsv.gz": "gnina_parp1/chembl.tsv.gz",
    "autodock.csv.gz": "litpcba/ALDH1__AutoDock-GNINA.csv.gz",
    "diffdock.csv.gz": "litpcba/ALDH1__DiffDock-GNINA.csv.gz",
    "batches/*.csv": "dock_egfr/*.csv",
}


@pytest.fixture
def cook(data_dir):
    def models(pattern):
        (command,) = [command for command in COMMANDS if re.search(pattern, command)]
        words = [str(data_dir / FILES[w]) if w in FILES else w for w in shlex.split(command)]
        outcome = CliRunner().invoke(app, [*words, "--format", "json", "--resamples", "0"])
        assert outcome.exit_code == 0, outcome.output
        return list(json.loads(outcome.stdout)["models"].values())

    return models


def aucs(models):
    return [model["metrics"]["roc_auc"]["value"] for model in models]


@pytest.mark.parametrize(
    ("pattern", "published", "digits"),
    [
        ("predictions.csv", [0.8739, 0.8394, 0.7534], 4),
        ("patients.csv", [0.731368563685637, 0.611957994579946, 0.823678861788618], 12),
        ("markers.csv", [0.7366, 0.6478, 0.7258], 4),
        ("energies.csv", [0.603207], 6),
        ("batches", [0.603207], 6),
        ("programs.csv", [0.901021, 0.747998, 0.801313], 6),
        ("docked.csv.*worst", [0.7757043981], 10),
        ("docked.csv.*omit", [0.7743778184], 10),
        ("report.txt", [0.739413], 6),
        ("preds.csv", [0.9606299212598426], 12),
        ("autodock.csv.gz --label", [0.598994731836], 12),
        ("diffdock.csv.gz --label", [0.587940653287], 12),
    ],
)
def test_published_aucs(cook, pattern, published, digits):
    assert aucs(cook(pattern)) == pytest.approx(published, abs=0.5 * 10**-digits, rel=0)


def test_best_poses_against_measured_affinities(cook, data_dir):
    from fastroc.chem import read_sdf

    poses = read_sdf(data_dir / FILES["poses.sdf.gz"])
    best = pandas.Series(poses.columns["CNNaffinity"], poses.ids, float).groupby(level=0).max()
    ki = pandas.read_csv(data_dir / FILES["affinities.tsv.gz"], sep="\t", index_col=0)
    (model,) = cook("poses.sdf.gz")
    assert (model["n"], model["n_positive"]) == (60, 27)
    active = ki["Standard Value"].loc[best.index] < 10
    assert aucs([model]) == pytest.approx([roc_auc_score(active, best)])


def test_two_methods_on_the_ligands_that_they_share(cook, data_dir):
    one, other = (pandas.read_csv(data_dir / FILES[f"{n}dock.csv.gz"]) for n in ("auto", "diff"))
    one, other = (frame.astype({"ligand_id": str}) for frame in (one, other))
    both = one.merge(other, on=["ligand_id", "active"])
    models = cook("--per-file")
    assert models[0]["n"] == len(both)
    expected = [roc_auc_score(both["active"], both[name]) for name in ("score_x", "score_y")]
    assert aucs(models) == pytest.approx(expected)
