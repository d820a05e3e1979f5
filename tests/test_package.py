"""What works without the extras. `.ci/check-package` checks the built archives."""

import ast
import importlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import fastroc
from fastroc.cli import main
from fastroc.extras import EXTRAS, install_command

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
OPTIONAL = [name for names in EXTRAS.values() for name in names] + ["pandas", "polars"]
LABELS, SCORES = [0, 0, 1, 1] * 5, [0.1, 0.4, 0.35, 0.8] * 5


@pytest.fixture
def uninstall(monkeypatch):
    def hide(*libraries):
        for name in libraries:
            monkeypatch.setitem(sys.modules, name, None)

    return hide


def without_extras(code):
    hide = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL}))\n"
    return subprocess.run([sys.executable, "-c", hide + code], capture_output=True, text=True)


@pytest.mark.parametrize("extra", EXTRAS)
def test_messages_name_the_libraries_that_are_declared(extra):
    declared = " ".join(PROJECT["optional-dependencies"][extra])
    names = set(re.findall(r"[a-z][\w-]+", declared)) - {"array", "dataframe"}
    assert set(install_command(EXTRAS[extra]).split()[2:]) == names


def test_type_checkers_are_shown_every_export():
    tree = ast.parse(Path(fastroc.__file__).read_text())
    [block] = [node for node in tree.body if isinstance(node, ast.If)]
    shown = {}
    exec(compile(ast.Module(block.body, []), "typed", "exec"), shown)
    for name in fastroc.__all__ + fastroc._SUBMODULES:
        assert shown[name] is getattr(fastroc, name)


def test_the_core_needs_no_extra():
    outcome = without_extras(
        f"from fastroc import *\nimport fastroc.chem\nprint(evaluate({LABELS}, {SCORES}))"
    )
    assert re.search(r"roc_auc +0\.750", outcome.stdout), outcome.stderr


def test_the_command_names_all_of_its_extra_at_once():
    outcome = without_extras("from fastroc.cli import main; main()")
    assert outcome.returncode == 2
    [line] = outcome.stderr.splitlines()
    assert line.endswith("pip install typer duckdb pyarrow python-calamine")


@pytest.mark.parametrize(
    ("module", "libraries"), [("plots", "matplotlib"), ("report", "matplotlib jinja2")]
)
def test_drawing_names_its_libraries(module, libraries, uninstall, monkeypatch):
    uninstall("matplotlib", "jinja2")
    monkeypatch.delitem(sys.modules, f"fastroc.{module}", raising=False)
    with pytest.raises(ModuleNotFoundError, match=f"pip install {libraries}$"):
        importlib.import_module(f"fastroc.{module}")


@pytest.mark.parametrize("name", ["fingerprints", "scaffolds"])
def test_molecules_name_their_libraries(name, uninstall):
    uninstall("rdkit", "joblib")
    with pytest.raises(ModuleNotFoundError, match=r"pip install rdkit joblib$"):
        getattr(fastroc.chem, name)(["CCO"])


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx", "a.sdf"])
def test_files_name_their_libraries(name, uninstall):
    uninstall("duckdb", "pyarrow")
    with pytest.raises(ModuleNotFoundError, match=r"pip install duckdb pyarrow$"):
        fastroc.evaluate_files(name, label="y", score="s")


@pytest.fixture
def workbook(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(b"PK\x03\x04")
    return path


def test_a_workbook_names_its_library(workbook, uninstall):
    uninstall("python_calamine")
    with pytest.raises(ModuleNotFoundError, match=r"pip install python-calamine$"):
        fastroc.evaluate_files(workbook, label="y", score="s")


@pytest.mark.parametrize(
    ("absent", "options"),
    [
        (["python_calamine"], []),
        (["matplotlib", "jinja2"], ["--report", "report.html"]),
    ],
)
def test_the_command_names_what_an_option_needs(
    absent, options, workbook, uninstall, monkeypatch, capsys
):
    uninstall(*absent)
    monkeypatch.chdir(workbook.parent)
    arguments = ["evaluate", workbook.name, "--label", "y", "--score", "s", *options]
    monkeypatch.setattr(sys, "argv", ["fastroc", *arguments])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert capsys.readouterr().err.endswith(f"Run: {install_command(absent)}\n")


@pytest.mark.parametrize(
    ("name", "scores"), [("evaluate", SCORES), ("compare", {"a": SCORES, "b": SCORES[::-1]})]
)
def test_to_pandas_names_its_library(name, scores, uninstall):
    result = getattr(fastroc, name)(LABELS, scores)
    uninstall("pandas")
    with pytest.raises(ModuleNotFoundError, match=r"pip install pandas$"):
        result.to_pandas()
