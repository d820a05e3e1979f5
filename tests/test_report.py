"""The page: what it says, that it stands alone, and how a browser lays it out."""

import base64
import html
import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import fastroc
from fastroc import report, screening
from fastroc.report.methods import methods

NAME = "<b>x</b> & $\\y$ 活性\x07"
RNG = np.random.default_rng(0)
Y = RNG.random(300) < 0.3
A, B = RNG.normal(size=(2, 300)) + Y
QUICK = {"n_resamples": 64}


def pictures(page):
    found = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    return ["".join(ElementTree.fromstring(base64.b64decode(svg)).itertext()) for svg in found]


def section(page, name):
    inside = re.search(rf'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", inside)).split())


@pytest.fixture(scope="module")
def comparison():
    scores = {NAME: np.where(np.arange(300) < 7, np.nan, A), "long_name_" * 12: B}
    return fastroc.compare(Y, scores, nan_policy="omit", threshold=0.5, **QUICK)


@pytest.fixture(scope="module")
def page(comparison):
    return report.html(comparison, title=NAME, notes=[f"2 ids have no label: {NAME}"])


def test_names_stay_text(page):
    assert "<b>" not in page
    assert NAME in section(page, "results")
    assert "<b>x</b> & $\\y$ 活性" in pictures(page)[0]


def test_it_stands_alone(page):
    assert "<script" not in page
    assert {link[:1] for link in re.findall('href="([^"]*)', page)} == {"#"}
    assert page.count("src=") == len(pictures(page)) == 14


def test_it_has_the_numbers_and_what_was_left_out(comparison, page):
    assert f"{comparison.differences[0].value:.3f}" in section(page, "results")
    assert f"2 ids have no label: {NAME}" in section(page, "left-out")
    assert f"{NAME} 7 {Y[:7].sum()}" in section(page, "left-out")
    assert "293 rows" in section(page, "methods")


def test_to_html_is_the_same_under_any_style_and_leaves_it_alone(tmp_path):
    result = fastroc.evaluate(Y, A, n_resamples=0)
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        before = dict(matplotlib.rcParams)
        styled = result.to_html(tmp_path / "out.html")
        assert dict(matplotlib.rcParams) == before
    assert styled == result.to_html() == (tmp_path / "out.html").read_text("utf-8")


def test_pyplot_is_not_loaded():
    code = (
        "import sys, fastroc; fastroc.evaluate([0, 1], [0.1, 0.2], n_resamples=0).to_html(); "
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({"random_state": 7}, ["beta", "64 resamples", "not stratified", "seed 7"], ["DeLong"]),
        ({}, ["mean drift", "degrees of freedom"], []),
        ({"method": "bca", "confidence_level": 0.9}, ["90%", "BCa"], ["beta", "95%"]),
        ({"method": "percentile", "stratify": True}, ["percentile", ", stratified"], ["beta"]),
        ({"method": "delong"}, ["DeLong's variance", "DeLong's paired", "Other 95%"], []),
        ({"groups": np.arange(300) // 10}, ["30 whole groups"], ["stratified"]),
        ({"n_resamples": 0}, ["No confidence"], ["bootstrap", "seed", "compared"]),
        ({"greater_is_better": {"b": False}, "threshold": 1}, ["1 or less (b)"], []),
        ({"metrics": "ef@1%"}, ["pro rata"], ["AUC", "Holm"]),
    ],
)
def test_methods_follow_the_options(options, said, unsaid):
    text = methods(fastroc.compare(Y, {"a": A, "b": B}, **QUICK | options))
    assert [words for words in [fastroc.__version__, *said] if words not in text] == []
    assert [words for words in unsaid if words in text] == []


def test_targets():
    by = np.repeat(["a", "b", NAME], 100)
    page = fastroc.evaluate_targets(Y & (by != NAME), A, by, **QUICK).to_html()
    assert f"lack of a class: {NAME}" in section(page, "left-out")
    assert "over the 2 with both classes" in section(page, "methods")


def test_cross_validation_and_a_chosen_threshold():
    page = fastroc.cross_evaluate({"bayes": GaussianNB()}, A[:, None], Y, cv=3).to_html()
    assert "Nadeau" in section(page, "methods")
    assert "bootstrap" not in section(page, "methods")
    choice = fastroc.choose_threshold(Y, A, **QUICK)
    assert f"{choice.threshold} or more" in section(choice.to_html(), "methods")


@pytest.mark.parametrize("repeats", [1, 3])
def test_screen(tmp_path, repeats):
    paths = [tmp_path / "actives.smi", tmp_path / "decoys.smi"]
    paths[0].write_text("".join(f"c1ccccc1{'C' * n} a{n}\n" for n in range(1, 9)))
    paths[1].write_text("".join(f"O{'C' * n} d{n}\n" for n in range(1, 20)) + "C1CC <i>\n")
    library = screening.Library(*screening.read_compounds(paths, ["morgan"], None, None, 1))
    draws = screening.draw_queries(library.actives, 2, repeats, 0)
    searches = [library.search(library.actives, rows) for rows in draws]
    page = screening.evaluate_screen(library, None, searches, nan_policy="omit", **QUICK).to_html()
    assert "decoys 20 <i>" in section(page, "left-out")
    assert "radius 2, 2,048 bits" in section(page, "methods")
    assert ("pointwise" in section(page, "methods")) == (repeats == 1)


# Headless Chromium has a least window width, so the page goes in a frame of each width.
MEASURE = """<body><script>
function measure(frame) {
  const page = frame.contentDocument, images = [...page.images];
  document.body.dataset["at" + frame.width] = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    drawn: images.filter(image => image.naturalWidth > 0).length,
    narrowest: Math.min(...images.map(image => image.width)),
    columns: new Set(images.map(image => image.x)).size,
    heading: page.querySelector("h1").textContent,
  });
}</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_in_a_browser(page, tmp_path):
    frames = "".join(
        f'<iframe width="{width}" onload="measure(this)" srcdoc="{html.escape(page)}"></iframe>'
        for width in (1280, 360)
    )
    path = tmp_path / "frames.html"
    path.write_text(f'<!DOCTYPE html><meta charset="utf-8">{MEASURE}{frames}', "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=60).stdout.decode()
    for width, columns in [(1280, 2), (360, 1)]:
        seen = json.loads(html.unescape(re.search(f'data-at{width}="([^"]*)"', dom)[1]))
        assert seen.pop("narrowest") >= 300
        assert seen == {"overflow": 0, "drawn": 14, "columns": columns, "heading": NAME}
