"""Pictures."""

from ._calls import Function, make
from ._library import Handle, lib, string

# Beyond this a picture is unreadable and would only bloat a notebook. `draw` has no limit.
MOST_SHOWN = 500


class Drawing:
    """A picture, which shows itself in a notebook."""

    def __init__(self, function: Function, source: Handle) -> None:
        self._handle = make("sepset_drawing", lib.sepset_drawing_free, function, source)

    @property
    def svg(self) -> str:
        """A whole SVG image."""
        return string(lib.sepset_drawing_svg(self._handle))

    @property
    def dot(self) -> str:
        """The picture in Graphviz's language."""
        return string(lib.sepset_drawing_dot(self._handle))

    def _repr_svg_(self) -> str:
        return self.svg
