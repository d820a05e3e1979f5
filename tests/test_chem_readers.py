"""Files as people save them give every record, in place."""

import gzip

import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from fastroc import chem

SMILES = ["CCO", "c1ccccc1"]


@pytest.fixture(params=["plain", "windows", "gzip"])
def saved(request, tmp_path):
    def save(name, text):
        path = tmp_path / (name.upper() + ".gz" if request.param == "gzip" else name)
        if request.param == "windows":
            text = "\ufeff" + text.replace("\n", "\r\n")
        path.write_bytes(gzip.compress(text.encode()) if request.param == "gzip" else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    ("text", "lines", "columns"),
    [
        ("CCO a\nc1ccccc1  b", [1, 2], ["2"]),
        ("CCO \ta \t1\n\nc1ccccc1\tb\n\n", [1, 3], ["2", "3"]),
        ("CCO,a\nc1ccccc1,b\n", [1, 2], ["2"]),
        ("CCO a SMILES\nc1ccccc1 b SMILES\n", [1, 2], ["2", "3"]),
        ("pIC50,name,smiles\n4.5,a,CCO\n6,b,c1ccccc1\n", [2, 3], ["pIC50", "name"]),
        ("SMILES Name\nCCO a\nc1ccccc1 b\n", [2, 3], ["Name"]),
        ("#SMILES ID\nCCO a\nc1ccccc1 b\n", [2, 3], ["ID"]),
        ("# These SMILES are mine\nCCO a\n# more\nc1ccccc1 b\n", [2, 4], ["2"]),
        ("# CID\tID\tSMILES\n1\ta\tCCO\n2\tb\tc1ccccc1\n", [2, 3], ["CID", "ID"]),
        (' smiles , name ,\n"CCO",a,\n,,\nc1ccccc1, "b",\n', [2, 4], ["name"]),
        ("No.;Canonical SMILES;Mol ID\n#1;CCO;a\n#2;c1ccccc1;b\n", [2, 3], ["No.", "Mol ID"]),
    ],
)
def test_smiles_layouts(saved, text, lines, columns):
    found = chem.read_molecules(saved("x.smi", text))
    assert (found.structures, found.ids, found.lines) == (SMILES, ["a", "b"], lines)
    assert list(found.columns) == columns
    assert all(len(column) == 2 for column in found.columns.values())


def test_bad_and_empty_smiles_keep_their_rows(saved):
    found = chem.read_smiles(saved("x.smi", "C(\ta\n\tb\n\n#N/A\tc\nCC |$;x$|\td e\nCC\n"))
    assert found.ids == ["a", "b", "c", "d e", ""]
    with pytest.warns(chem.UnparsedWarning, match=r"rows 0, 1, 2 .* lines 1, 2, 4 of"):
        fps = chem.fingerprints(found)
    assert fps[fps.valid].ids == ["d e", ""]


def test_spaces_in_names_and_extensions(saved):
    found = chem.read_smiles(saved("x.smi", "smiles name\nCCO |$;;x$| ethyl alcohol\n"))
    assert (found.structures, found.ids) == (["CCO |$;;x$|"], ["ethyl alcohol"])


def test_sdf(saved):
    first, last = (Chem.MolFromSmiles(text) for text in SMILES)
    records = [
        "a" + Chem.MolToMolBlock(first) + ">  <Ki>  (1)\n5\n\n> <note>\nx\n> 10\n\n",
        "broken\n\n\nnonsense\nM  END\n",
        "",
        Chem.MolToV3KMolBlock(last) + "> <Ki>\n7\n\n",
    ]
    text = "$$$$\n".join(records)
    for ending in ("", "$$$$", "$$$$\n\n"):
        found = chem.read_molecules(saved("x.sdf", text + ending))
        assert found.ids == ["a", "broken", "", ""]
        assert found.columns == {"Ki": ["5", "", "", "7"], "note": ["x\n> 10", "", "", ""]}
        assert text.splitlines()[found.lines[1] - 1] == "broken"
        with pytest.warns(chem.UnparsedWarning, match="rows 1, 2 "):
            fps = chem.fingerprints(found.structures)
        assert np.array_equal(fps[fps.valid].words, chem.fingerprints(SMILES).words)


def test_fps_written_by_rdkit(saved):
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=100)
    rows = "".join(
        f"{DataStructs.BitVectToFPSText(generator.GetFingerprint(Chem.MolFromSmiles(text)))}"
        f"\t{name}\textra\n"
        for text, name in zip(SMILES, ["a", "b c"], strict=True)
    )
    made = chem.fingerprints(SMILES, n_bits=100)

    def read(kind):
        return chem.read_fps(saved("x.fps", f"#FPS1\n#num_bits=100\n{kind}{rows}"))

    for kind in ("", "#type=RDKit-Morgan/1 radius=2 fpSize=100 useFeatures=0\n"):
        assert np.array_equal(read(kind).words, made.words)
        assert read(kind).ids == ["a", "b c"]
        assert chem.max_similarity(read(kind), made).tolist() == [1, 1]
    with pytest.raises(ValueError, match="same settings"):
        chem.max_similarity(read("#type=RDKit-Morgan/1 radius=2 useFeatures=1\n"), made)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.smi", b"smiles name\n", "holds no molecules"),
        ("x.smi", "CCO a\n".encode("utf-16"), "not UTF-8"),
        ("x.smi", b"My report,,\nsmiles,name\nCCO,a\n", "line 2: a header must come first"),
        ("x.dat", b"Report\n# ID\tSMILES\na\tCCO\n", "line 2: a header must come first"),
        ("x.smi", b"name smiles\nvitamin C CCO\n", "line 2: it has 3 cells"),
        ("x.csv", b'smiles,name\nCCO,"a\nb"\n', "line 2: a quote is left open"),
        pytest.param("x.smi", b"C" * 2_000_000, "line 1: it has over 1,000,000", id="long line"),
        pytest.param("x.smi.gz", gzip.compress(b"C\n" * 99)[:-9], "whole gzip", id="cut short"),
        ("x.mol2", b"", "must end in one of"),
        ("x.sdf", b"CCO\n", "holds no molecules"),
        ("x.sdf", b"a\nM  END\nb\nM  END\n", "line 4: a second molecule"),
        ("x.fps", b"#FPS1\n", "no fingerprints"),
        ("x.fps", b"00ff\ta\n00\tb\n", "line 2: it has 8 bits, but the file has 16"),
        ("x.fps", b"0g\ta\n", "line 1: '0g' is not a fingerprint"),
        ("x.fps", b"#num_bits=4\n10\ta\n", "line 2: it sets a bit beyond"),
        ("x.fps", b"#num_bits=99999999999\n10\ta\n", "num_bits must be from"),
        ("x.fps", b"#type=A\n10\ta\n#type=B\n10\tb\n", "line 3: type changes"),
    ],
)
def test_bad_files(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        (chem.read_fps if name.endswith(".fps") else chem.read_molecules)(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "n_rows", "n_failed", "first_id"),
    [
        ("ames/smiles_cas_N6512.smi", 6512, 6, "2475-33-4"),
        ("muv/cmp_list_MUV_466_actives.dat.gz", 30, 0, "MUV_466_A_1"),
        ("dude/mk01/actives_final.ism", 79, 0, "168691"),
        ("gnina_parp1/chembl_parp1_0005.sdf.gz", 600, 0, "CHEMBL3941627"),
    ],
)
@pytest.mark.filterwarnings("ignore::fastroc.chem.UnparsedWarning")
def test_real_files(data_dir, name, n_rows, n_failed, first_id):
    fps = chem.fingerprints(chem.read_molecules(data_dir / name), n_jobs=1)
    assert (len(fps), len(fps.failures), fps.ids[0]) == (n_rows, n_failed, first_id)
