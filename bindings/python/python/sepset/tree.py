"""Where pickles without a version look for `Tree`. They make an empty one, and then give it its state."""

from typing import Any

from . import _native


class Tree:
    def __new__(cls) -> Any:
        return _native.Tree._blank()
