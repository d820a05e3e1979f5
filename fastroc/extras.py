"""Optional libraries."""

import importlib.util


def require(purpose: str, *libraries: str) -> None:
    for name in libraries:
        if importlib.util.find_spec(name) is None:
            raise ModuleNotFoundError(f"{purpose} needs {name}: pip install {name}", name=name)
