"""The example scripts, run as a user runs them, but smaller."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def run(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    environment = os.environ | {"MPLBACKEND": "agg"}
    outcome = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stdout


def figure(printed, name):
    return float(re.search(rf"^{name} +([\d.]+)", printed, re.MULTILINE)[1])


def test_breast_cancer(tmp_path):
    printed = run("breast_cancer.py", tmp_path / "roc.png")
    assert figure(printed, "AUC") == 0.99
    assert figure(printed, "accuracy_score") == pytest.approx(figure(printed, "accuracy"), abs=1e-3)
    assert (tmp_path / "roc.png").stat().st_size


def test_ames(data_dir, tmp_path):
    path = data_dir / "ames" / "smiles_cas_N6512.smi"
    printed = run("ames.py", path, "--trees", "10", "--figure", tmp_path / "ames.png")
    assert re.findall(r"line (\d+) \(CAS", printed) == list("234567")
    assert "4,879 rows, 2,626 positive" in printed
    # Ten trees fall a little short of the full forest's 0.874.
    assert 0.82 < figure(printed, "AUC") == figure(printed, "roc_auc") < 0.874
    assert figure(printed, "AUC by fold: .* mean") == pytest.approx(
        figure(printed, "AUC"), abs=0.01
    )
    assert (tmp_path / "ames.png").stat().st_size


def test_muv(data_dir):
    printed = run("muv.py", data_dir / "muv", "--targets", "2")
    assert printed.startswith("2 targets, 30,060 rows")
    assert all(word in printed for word in ("MUV-466", "MUV-548", "morgan", "torsion", "bedroc@20"))
