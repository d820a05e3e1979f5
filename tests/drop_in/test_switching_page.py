"""The snippets in the page on switching run as they stand."""

import re
from pathlib import Path


def test_snippets_run():
    page = (Path(__file__).parents[2] / "docs" / "switching.md").read_text(encoding="utf-8")
    snippets = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert snippets
    for snippet in snippets:
        exec(snippet, {})
