"""What the results that hold several models have in common."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from fastroc.inference.differences import Compared
from fastroc.inputs.errors import listing

One = TypeVar("One")


class ByModel(Compared, Mapping[str, One]):
    models: dict[str, One]

    def __getitem__(self, name: object) -> One:
        if str(name) not in self.models:
            raise KeyError(f"There is no model {name!r}, only {listing(self.models)}.")
        return self.models[str(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)
