"""Every public entry gives the right value or a clear error, whatever it is given."""

import contextlib
import dis
import gzip
import inspect
import io
import itertools
import json
import math
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from rdkit import Chem
from scipy import sparse
from sklearn.dummy import DummyClassifier
from typer.main import get_command
from typer.testing import CliRunner

import fastroc
from fastroc import chem
from fastroc.cli.app import app
from fastroc.inference.cross_validation.evaluation import FoldKeywords
from fastroc.inference.options import Keywords
from tests import strategies

pytestmark = pytest.mark.filterwarnings("ignore")

N = 12
Y, GUESS = np.arange(N) % 2, np.arange(N) // 2 % 2
S = np.arange(N) * 5 % N / 16
WORDS = np.arange(2 * N, dtype=np.uint64).reshape(N, 2)
SMILES = ["CCO", "c1ccccc1N"]
# A good value for each argument that has no default.
GOOD = {
    **dict.fromkeys(["y_true", "y1", "y"], Y),
    **dict.fromkeys(["y_pred", "y2"], GUESS),
    **dict.fromkeys(["y_score", "y_proba", "a"], S),
    **dict.fromkeys(["library", "queries", "words"], WORDS),
    **dict.fromkeys(["smiles", "smiles_or_molecules"], SMILES),
    "b": S[::-1],
    "x": np.sort(S),
    "X": S[:, None],
    "beta": 2.0,
    "scores": {"a": S, "b": S[::-1]},
    "metric_func": fastroc.f1_score,
    "estimators": DummyClassifier(),
    "scoring": "roc_auc",
    "settings": chem.Settings(None, 128),
    "kind": None,
    "n_bits": 128,
    "path": "a.smi",
    "paths": "a.csv",
    "score": "s",
}
ALSO = {
    "log_loss": {"y_proba": S},
    "evaluate_targets": {"by": np.arange(N) // 6},
    "cross_evaluate": {"cv": 2},
    "evaluate_files": {"label": "y", "n_resamples": 8},
    "read_fps": {"path": "a.fps"},
    "read_sdf": {"path": "a.sdf"},
}
ENTRIES = {
    name: entry
    for module in (fastroc, chem)
    for name in module.__all__
    if inspect.isfunction(entry := getattr(module, name)) and name != "warmup"
} | {"Fingerprints": chem.Fingerprints, "Settings": chem.Settings}
# What Python, scikit-learn or the user's own function checks, in its own words. Else only a path.
HANDED_ON = {
    "cross_evaluate": {"X", "y", "cv", "groups"},
    "get_scorer": {"scoring"},
    "metric_at_thresholds": {"metric_func", "metric_params"},
}


def saved(write):
    write(pd.DataFrame({"y": Y, "s": S}), buffer := io.BytesIO(), index=False)
    return buffer.getvalue()


FILES = {
    "a.csv": saved(pd.DataFrame.to_csv),
    "a.parquet": saved(pd.DataFrame.to_parquet),
    "a.xlsx": saved(pd.DataFrame.to_excel),
    "a.smi": b"CCO a\nc1ccccc1N b\nCCN c\nCC(=O)O d\n",
    "a.fps": b"#FPS1\n#num_bits=12\n0f01\ta\nf002\tb\n3303\tc\n",
    "a.sdf": "".join(
        f"{Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))}> <y>\n{y}\n\n> <s>\n{y}.5\n\n$$$$\n"
        for y, smiles in enumerate(["CO", "CN"])
    ).encode(),
}
FILES |= {f"{name}.gz": gzip.compress(FILES[name], mtime=0) for name in ("a.csv", "a.smi")}


ODDITIES = [
    *[None, True, 0, -1, 2, 1.5, 10**30, 10**400, math.nan, math.inf, 5e-324, 1j, Decimal(1)],
    *["", "auto", "\0", b"01", object(), len, int, (), {}, {0, 1}, {"a": None}, range(N)],
    *[[], [[]], [[0, 1], [0]], [None] * N, [0, "a"] * 6, [[0], 1] * 6, [{}] * N, [10**400, 0] * 6],
    *[Y[:1], Y[:-1], Y[:, None], Y[None], np.array(1), np.zeros((N, 0)), np.zeros((0, 2))],
    *[np.ones((N, 2, 2)), np.eye(N, 2), np.eye(N, 3), 0 * Y, 0 * Y + 1, -S, np.arange(N)],
    *[np.where(Y, value, 0) for value in (math.nan, math.inf, -math.inf, 1e308, 5e-324)],
    *[np.where(Y, 2**63 - 1, -(2**63)), Y.astype("u8") - np.uint64(1)],
    *[Y.astype(dtype) for dtype in ("c16", "M8[s]", "m8[s]", "U1", "S1", "T", "O", "V8", "i4,i4")],
    *[np.ma.array(S, mask=Y), np.ma.masked_all(N), pd.Series([pd.NA] * N), pd.DataFrame()],
    *[sparse.eye_array(N), sparse.coo_array(Y), WORDS[:0], WORDS[:, :1]],
]


def parameters(name):
    found = dict(inspect.signature(ENTRIES[name]).parameters)
    found.pop("more", None)
    found.pop("scheduler", None)  # It would be connected to.
    if found.pop("options", None) and name != "evaluate_files":
        keywords = FoldKeywords if name == "cross_evaluate" else Keywords
        found |= dict.fromkeys(keywords.__annotations__)
    return found


def good_call(name):
    required = [k for k, p in parameters(name).items() if p and p.default is p.empty]
    few = {"n_resamples": 8} if "n_resamples" in parameters(name) else {}
    return {argument: GOOD[argument] for argument in required} | few | ALSO.get(name, {})


def is_clear(error):
    """Whether fastroc itself raised `error`, in words, and as a kind that callers catch."""
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    deliberate = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    ours = Path(code.co_filename).is_relative_to(Path(fastroc.__file__).parent)
    worded = isinstance(error, ValueError | TypeError | ZeroDivisionError) and " " in str(error)
    return (ours and deliberate and worded) or isinstance(error, OSError)


def answers_or_explains(name, changes):
    try:
        result = ENTRIES[name](**good_call(name) | changes)
    except Exception as error:
        handed_on = HANDED_ON.get(name, {"path"}) & changes.keys()
        if not (is_clear(error) or (handed_on and isinstance(error, ValueError | TypeError))):
            error.add_note(f"{name} was given {changes}")
            raise
    else:
        assert repr(result)
        if hasattr(result, "to_dict"):
            json.dumps(result.to_dict(), allow_nan=False)


@pytest.fixture(scope="module", autouse=True)
def _among_clean_files(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("files")):
        for name, content in FILES.items():
            Path(name).write_bytes(content)
        yield


@pytest.mark.parametrize("name", ENTRIES)
def test_each_oddity_in_each_argument(name):
    ENTRIES[name](**good_call(name))
    for argument, oddity in itertools.product(parameters(name), ODDITIES):
        if not (argument == "n_jobs" and type(oddity) is int and oddity in (-1, 2)):  # Processes.
            answers_or_explains(name, {argument: oddity})


ARRAYS = hnp.arrays(
    st.sampled_from(["?", "i1", "i8", "u8", ">i4", "f2", "f4", "f8", "U2"]),
    st.sampled_from([(N,), (N,), (N,), (N, 1), (N, 2), (N, 3)]) | hnp.array_shapes(min_side=0),
)
LABELS = hnp.arrays("i8", st.sampled_from([(N,), (N, 2)]), elements=st.integers(0, 1))
WEIGHTS = strategies.vectors(strategies.EXTREME_WEIGHTS | strategies.SIGNED_WEIGHTS, N)
COLUMNS = {"y_true", "y_pred", "y_score", "y_proba", "y1", "y2", "x", "y", "a", "b", "labels"}
COLUMNS |= {"sample_weight", "groups", "by", "library", "queries"}


@settings(max_examples=1500)
@given(st.sampled_from([n for n in ENTRIES if COLUMNS & parameters(n).keys()]), st.data())
def test_odd_arrays_in_several_arguments(name, data):
    columns = st.sampled_from(sorted(COLUMNS & parameters(name).keys()))
    changes = st.dictionaries(columns, ARRAYS | LABELS | WEIGHTS, min_size=1, max_size=3)
    answers_or_explains(name, data.draw(changes))


# The right value


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def field_of_records(array):
    records = np.zeros(array.shape, [("pad", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def comparable(result):
    return result.to_dict() if hasattr(result, "to_dict") else getattr(result, "__dict__", result)


@pytest.mark.parametrize("layout", [unaligned, field_of_records, swapped])
def test_the_layout_in_memory_changes_nothing(layout):
    for name, entry in ENTRIES.items():
        arguments = good_call(name)
        if "sample_weight" in parameters(name) and name != "evaluate_files":
            arguments["sample_weight"] = 1 + S
        if arrays := {k: layout(v) for k, v in arguments.items() if isinstance(v, np.ndarray)}:
            found, expected = entry(**arguments | arrays), entry(**arguments)
            np.testing.assert_equal(comparable(found), comparable(expected), name)


@given(st.sampled_from(strategies.NUMBER_DTYPES).flatmap(lambda d: strategies.scores(N, d)))
def test_extreme_scores_count_only_by_their_order(scores):
    ranks = np.unique(scores, return_inverse=True)[1].astype(float)

    def measures(s):
        return [
            fastroc.evaluate(Y, s, metrics="screen", n_resamples=8).to_dict(),
            fastroc.compare(Y, {"s": s, "b": S}, n_resamples=8).to_dict(),
            fastroc.delong_test(Y, s, S).pvalue,
            fastroc.enrichment_curve(Y, s)[:2],
            fastroc.log_auc_score(Y, s),
        ]

    np.testing.assert_equal(measures(scores), measures(ranks))


# What kernels would trust


@pytest.mark.parametrize("width", [4, 20])
@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize(
    ("part", "value"), [("indices", 20), ("indices", -1), ("indptr", 10**9), ("indptr", -5)]
)
def test_a_sparse_matrix_that_points_outside_itself(width, kind, part, value):
    whole, damaged = kind(np.eye(N, width)), kind(np.eye(N, width))
    getattr(damaged, part)[2] = value
    with pytest.raises(ValueError, match="y_pred is a damaged sparse matrix"):
        fastroc.f1_score(whole, damaged, average="macro")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"words": WORDS[:, :1]}, "2 in each row"),
        ({"words": WORDS[0]}, "2 in each row"),
        ({"words": WORDS.astype(np.uint8)}, "uint64"),
        ({"failures": {N: "bad"}}, "row numbers below 12"),
        ({"failures": {-1: "bad"}}, "row numbers below 12"),
        ({"ids": ["one"]}, "each of 12 rows"),
    ],
)
def test_hand_built_fingerprints_must_fit_their_settings(fields, message):
    with pytest.raises((TypeError, ValueError), match=message):
        chem.Fingerprints(**{"words": WORDS, "settings": GOOD["settings"]} | fields)


@given(st.integers(1, 200), st.integers(1, 9), st.data())
def test_hand_built_fingerprints_with_any_bits(n_bits, n_queries, data):
    made = chem.Settings(None, n_bits)
    words = data.draw(hnp.arrays(np.uint64, (N, made.n_words)))
    library = chem.Fingerprints(words, made)
    both, either = (
        np.bitwise_count(join(words[:, None], words[:n_queries])).sum(2)
        for join in (np.bitwise_and, np.bitwise_or)
    )
    expected = (both / np.maximum(either, 1)).max(1)
    assert chem.max_similarity(library, library[:n_queries]).tolist() == expected.tolist()


# Files and commands


@st.composite
def damaged(draw, names):
    """The name of a copy of a clean file, with stretches cut out, replaced or put in."""
    name = draw(st.sampled_from(names))
    content = FILES[name]
    junk = st.binary(max_size=4) | st.sampled_from(
        [b"\n", b"\r", b'"', b",", b"\t", b" ", b"#", b"nan", b"1e999", b"9" * 30, b"$$$$\n"]
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        stop = start + draw(st.sampled_from([0, 1, 5, len(content)]))
        content = content[:start] + draw(junk) + content[stop:]
    Path(f"damaged-{name}").write_bytes(content)
    return f"damaged-{name}"


def succeeds_or_explains(*words):
    arguments = [words[0], "--resamples", "8", "--format", "json", *words[1:]]
    outcome = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert outcome.exit_code in (0, 2)
    assert ("Error: " in outcome.stderr) == (outcome.exit_code == 2)
    assert outcome.stdout or outcome.exit_code


@settings(max_examples=300)
@given(damaged(["a.smi", "a.smi.gz", "a.sdf", "a.fps"]))
def test_damaged_files_of_molecules(path):
    try:
        found = chem.read_fps(path) if "fps" in path else chem.read_molecules(path)
    except ValueError as error:
        assert is_clear(error) and path in str(error)  # noqa: PT017, PT018
    else:
        assert len(found if "fps" in path else chem.fingerprints(found)) == len(found.ids)


@settings(max_examples=120)
@given(damaged(["a.csv", "a.csv", "a.csv.gz", "a.parquet", "a.xlsx", "a.sdf"]))
def test_evaluating_damaged_files(path):
    succeeds_or_explains("evaluate", path, "--label", "y", "--score", "s")


@settings(max_examples=60)
@given(damaged(["a.smi", "a.sdf", "a.fps"]))
def test_screening_damaged_files(path):
    succeeds_or_explains("screen", path, "a.fps" if "fps" in path else "a.smi", "--n-queries", "1")


COMMANDS = {
    "evaluate": ["a.csv", "--label", "y", "--score", "s"],
    "screen": ["a.smi", "a.smi.gz", "--n-queries", "1"],
}
ODD_WORDS = [
    "",
    " ",
    "0",
    "-1",
    "9" * 30,
    "nan",
    "inf",
    "y",
    "s=",
    "=",
    "'\"",
    "é%s{}",
    ".",
    "a.csv",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_undamaged_commands_succeed(command):
    assert CliRunner().invoke(app, [command, *COMMANDS[command]]).exit_code == 0


@pytest.mark.parametrize("command", COMMANDS)
@settings(max_examples=150)
@given(data=st.data())
def test_odd_values_of_options(command, data):
    options = [
        parameter.opts[0]
        for parameter in get_command(app).commands[command].params
        if parameter.opts[0].startswith("--") and parameter.opts[0] != "--scheduler"
    ]
    option, word = data.draw(st.tuples(st.sampled_from(options), st.sampled_from(ODD_WORDS)))
    succeeds_or_explains(command, *COMMANDS[command], f"{option}={word}")
