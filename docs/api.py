"""Writes api.md from the signatures and docstrings: `python docs/api.py`."""

import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import fastroc

PAGE = Path(__file__).with_suffix(".md")
_OPENING = """\
# API reference

`python docs/api.py` generates this page from the docstrings. Everything in `fastroc.metrics` can
also be imported from `fastroc`.
"""


def page() -> str:
    plain = [name for name in fastroc.__all__ if name in vars(fastroc.metrics)]
    sections = [
        (fastroc, [name for name in fastroc.__all__ if name not in plain]),
        (fastroc.metrics, plain),
        *((module, module.__all__) for module in (fastroc.chem, fastroc.plots, fastroc.report)),
    ]
    return "\n".join([_OPENING, *(part for each in sections for part in _section(*each))])


def _section(module: ModuleType, names: list[str]) -> Iterator[str]:
    yield f"## `{module.__name__}`\n"
    members = {name: getattr(module, name) for name in names}
    for name, member in members.items():
        if inspect.isfunction(member):
            text = f"{_call(name, member)}\n\n{inspect.getdoc(member)}"
            yield f"### `{name}`\n\n```text\n{text}\n```\n"
    for name, member in members.items():
        if inspect.isclass(member):
            yield f"### class `{name}`\n\n{inspect.getdoc(member)}\n"
            if found := _attributes(member):
                yield f"```text\n{found}\n```\n"


def _call(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return _wrapped(f"{name}{inspect.Signature(parameters)}")


def _attributes(kind: type) -> str:
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("fastroc")]
    members = {name: member for base in ours for name, member in vars(base).items()}
    values = [name for base in ours for name in inspect.get_annotations(base)]
    values += [name for name, member in members.items() if "property" in type(member).__name__]
    lines = [_wrapped(", ".join(name for name in dict.fromkeys(values) if name[0] != "_"))]
    lines += [_call(n, f) for n, f in members.items() if inspect.isfunction(f) and n[0] != "_"]
    return "\n".join(filter(None, lines))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 96, subsequent_indent="    ")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
