"""A model's inputs and outputs."""

from collections.abc import Sequence
from typing import NamedTuple


class Tensor(NamedTuple):
    name: str
    shape: Sequence[int | str] | None
    """A string is a size that is known only at run time. None if not even the rank is given."""
    dtype: str


class Signature(NamedTuple):
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
