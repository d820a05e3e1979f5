"""Fingerprints are RDKit's, scaffolds are Murcko's, and no row moves."""

import subprocess
import sys
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from rdkit import Chem, rdBase
from rdkit.Chem import MACCSkeys
from rdkit.Chem import rdFingerprintGenerator as generators

from fastroc import chem

SMILES = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "C[C@H](N)C(=O)[O-].[Na+]",
    "C",
    "[H]OC([H])[#1]",
    "O=N(=O)c1c[nH]cc1[CH2]",
    "[2H]C/C=C/c1ccc2ccccc2c1",
    "CCC |$a;b;c$|",
]


@pytest.mark.parametrize("n_bits", [2048, 1001, 8])
@pytest.mark.parametrize("kind", chem.KINDS)
def test_bits_are_rdkits(kind, n_bits):
    generate = {
        "morgan": generators.GetMorganGenerator(radius=2, fpSize=n_bits).GetFingerprint,
        "rdkit": generators.GetRDKitFPGenerator(fpSize=n_bits).GetFingerprint,
        "atom_pair": generators.GetAtomPairGenerator(fpSize=n_bits).GetFingerprint,
        "torsion": generators.GetTopologicalTorsionGenerator(fpSize=n_bits).GetFingerprint,
        "maccs": MACCSkeys.GenMACCSKeys,
    }[kind]
    molecules = [Chem.MolFromSmiles(text) for text in SMILES]
    expected = [list(generate(molecule)) for molecule in molecules]
    for source in (SMILES, molecules):
        fps = chem.fingerprints(source, kind, n_bits=n_bits)
        assert fps.to_dense().tolist() == expected
        as_numbers = [sum(int(w) << 64 * i for i, w in enumerate(row)) for row in fps.words]
        assert as_numbers == [sum(bit << i for i, bit in enumerate(row)) for row in expected]


@pytest.mark.parametrize(
    ("structure", "reason"),
    [
        ("C1CC", "unclosed ring"),
        ("c1cccc1", "kekulize"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("", "empty"),
        ("CC O", "cannot hold ' '"),
        ("CCé", "cannot hold 'é'"),
        ("CC\nO", "several lines"),
        (None, "missing"),
        (np.nan, "missing"),
        (Chem.Mol(), "0 atoms"),
        pytest.param("C" * 1001, "1,001 atoms", id="many atoms"),
        pytest.param("C" * 10**6, "limit is 10,000", id="long text"),
    ],
)
def test_a_failure_keeps_its_row_and_warns_once(structure, reason, capfd):
    log_before = rdBase.LogStatus()
    with pytest.warns(chem.UnparsedWarning, match="1 of 3 molecules .* row 1 ") as caught:
        fps = chem.fingerprints(["CCO", structure, " CCN\n"])
    assert [warning.filename for warning in caught] == [__file__]
    assert fps.valid.tolist() == [True, False, True]
    assert reason in fps.failures[1]
    assert not fps.words[1].any()
    assert np.array_equal(fps[fps.valid].words, chem.fingerprints(["CCO", "CCN"]).words)
    with pytest.raises(ValueError, match=r"row 1 .*fps\[fps.valid\]"):
        fps.to_dense()
    assert capfd.readouterr() == ("", "")
    assert rdBase.LogStatus() == log_before


@pytest.mark.parametrize(
    "container",
    [iter, np.array, pa.array, pl.Series, lambda rows: pd.Series(rows, [9, 3, 5], "string")],
)
def test_containers(container):
    with pytest.warns(chem.UnparsedWarning):
        fps = chem.fingerprints(container(["CCO", None, "CCN"]))
    assert np.array_equal(fps[[0, 2]].words, chem.fingerprints(["CCO", "CCN"]).words)
    assert list(fps.failures) == [1]


@pytest.mark.parametrize(
    "rows", [slice(None, None, -1), slice(1, 3), [3, 1, 1], [True, True, False, False], -3, []]
)
def test_indexing_carries_failures_and_ids(rows):
    words = np.arange(4, dtype=np.uint64)[:, None]
    picked = chem.Fingerprints(words, chem.Settings(None, 64), {1: "why"}, list("0123"))[rows]
    expected = np.atleast_1d(np.arange(4)[rows]).tolist()
    assert picked.words[:, 0].tolist() == list(map(int, picked.ids)) == expected
    assert picked.failures == {at: "why" for at, row in enumerate(expected) if row == 1}


def test_picking_rows_costs_nothing_for_the_others():
    fps = chem.Fingerprints(
        np.zeros((10**6, 1), np.uint64), chem.Settings(None, 64), {999_999: "?"}
    )
    assert not fps.valid[-1]
    tracemalloc.start()
    picked = fps[np.array([5, -1], np.int8)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (picked.failures, peak < 10**5) == ({1: "?"}, True)


def test_small_inputs_start_no_workers(monkeypatch):
    monkeypatch.setattr(joblib, "Parallel", None)
    monkeypatch.setattr("fastroc.chem.batches._workers_wait_until", 0.0)  # As if none were running.
    assert len(chem.fingerprints(SMILES * 30, n_jobs=2)) == 30 * len(SMILES)
    assert chem.fingerprints([]).words.shape == (0, 32)


def test_workers_keep_the_order_in_a_script_with_no_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"""
import os, sys, warnings
from fastroc import chem
from fastroc.chem import batches
warnings.simplefilter("ignore", chem.UnparsedWarning)
print("started")
os.cpu_count = lambda: 2
batches._TRIAL_SECONDS = batches._WORTH_STARTING_SECONDS = 0
batches._BATCH_SECONDS = 0.002
smiles = [*{SMILES!r}, "C("] * 60
here, there = (chem.fingerprints(smiles, n_jobs=n) for n in (1, 2))
assert (here.words == there.words).all() and here.failures == there.failures
assert (chem.scaffolds(smiles, n_jobs=1) == chem.scaffolds(smiles, n_jobs=2)).all()
print(len(there.failures), len(sys.modules["multiprocessing"].active_children()))
""")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("started\n60 2\n", "")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("CCO", {}, "Put one SMILES in a list"),
        (pd.DataFrame({"C": ["CCO"]}), {}, "one column"),
        (["CCO", 3], {}, "Row 1 .* holds 3"),
        (["CCO"], {"kind": "ecfp"}, "kind must be one of"),
        (["CCO"], {"radius": -1}, "radius"),
        (["CCO"], {"n_bits": 1 << 40}, "1 to 1,048,576"),
    ],
)
def test_bad_input(source, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        chem.fingerprints(source, **options)


def test_a_matrix_beyond_memory_is_refused():
    words = np.broadcast_to(np.uint64(0), (10**12, 32))
    with pytest.raises(ValueError, match=r"need 2,048,000\.0 GB"):
        chem.Fingerprints(words, chem.Settings("morgan", 2048, 2)).to_dense()


def test_atom_maps_do_not_part_a_scaffold_and_stay_on_the_molecule():
    mapped = Chem.MolFromSmiles("C[c:1]1ccccc1")
    assert chem.scaffolds(["c1ccccc1", "[cH:7]1ccccc1", mapped]).tolist() == [0, 0, 0]
    assert mapped.GetAtomWithIdx(1).GetAtomMapNum() == 1


def test_scaffolds():
    groups = {
        "Cc1ccccc1": 0,
        "CCO": 1,
        "C1=CC=CC=C1CCN": 0,
        "OCC": 2,
        "C(": 3,
        "C)": 4,
        "C1CC[C@H]2CCCC[C@@H]2C1": 5,
        "C[C@H]1CCC2CCCCC2C1": 5,
        "c1ccccc1Cc1ccccc1": 6,
    }
    with pytest.warns(chem.UnparsedWarning, match="rows 4, 5 "):
        assert chem.scaffolds(list(groups)).tolist() == list(groups.values())
