"""What the results that hold several models have in common."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from fastroc.inference.differences import Difference, find
from fastroc.inference.results import Result
from fastroc.inputs.errors import listing

One = TypeVar("One")


class ByModel(Result, Mapping[str, One]):
    models: dict[str, One]

    if TYPE_CHECKING:

        @property
        def differences(self) -> list[Difference]: ...

    def difference(self, a: str, b: str, metric: str = "roc_auc") -> Difference:
        """Model `a`'s metric minus model `b`'s."""
        return find(self.differences, a, b, metric)

    def __getitem__(self, name: object) -> One:
        if str(name) not in self.models:
            raise KeyError(f"There is no model {name!r}, only {listing(self.models)}.")
        return self.models[str(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)
