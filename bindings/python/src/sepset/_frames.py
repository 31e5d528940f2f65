"""Between data frames, whose cells are names, and arrays of state numbers. pandas is imported only when needed."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ._arrays import UNOBSERVED, Floats, States
from ._model import Model
from .errors import InvalidArgumentError

if TYPE_CHECKING:
    from pandas import DataFrame

MISSING = ("", "?")
LetterCase = Literal["ask", "merge", "keep"]


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") or hasattr(value, "keys")


def columns_of(frame: Any) -> dict[str, Any]:
    names = list(frame.columns if hasattr(frame, "columns") else frame.keys())
    columns = {str(name): frame[name] for name in names}
    if len(columns) < len(names):
        raise InvalidArgumentError("each column needs a name of its own")
    return columns


def label(value: object) -> str:
    """pandas turns whole numbers into floats where a column has gaps."""
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value).strip()


def encode(column: Any, number_of: Callable[[object], int], *, keep_unused: bool) -> States:
    """Asks `number_of` once for each distinct value: in a categorical's order, or else sorted."""
    import pandas as pd

    values = pd.Categorical(column)
    try:
        numbers = [number_of(value) for value in values.categories]
    except LookupError:
        if keep_unused:
            raise
        return encode(values.remove_unused_categories(), number_of, keep_unused=True)
    return np.array([*numbers, UNOBSERVED], np.uint32).take(np.asarray(values.codes, np.intp))


def encode_freely(column: Any, missing: Collection[str], letter_case: LetterCase) -> tuple[list[str], States]:
    """The states that a column holds, and its cells."""
    states: dict[str, int] = {}
    spellings: dict[str, str] = {}

    def number_of(value: object) -> int:
        name = label(value)
        if name in missing:
            return UNOBSERVED
        first = name if letter_case == "keep" else spellings.setdefault(name.casefold(), name)
        if first != name and letter_case != "merge":
            raise InvalidArgumentError(
                f"`{first}` and `{name}` share a column: give Data letter_case='merge' or 'keep'"
            )
        return states.setdefault(first, len(states))

    cells = encode(column, number_of, keep_unused=True)
    return list(states), cells


def encode_for(network: Model, variable: int, column: Any, missing: Collection[str]) -> States:
    """Letter case may differ, since pandas reads TRUE as True."""
    states = network.states(variable)

    def number_of(value: object) -> int:
        name = label(value)
        for exact in (str(value), name):
            if exact in states:
                return states.index(exact)
        if name in missing:
            return UNOBSERVED
        alike = [s for s, state in enumerate(states) if state.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else network.state(variable, name)

    return encode(column, number_of, keep_unused=False)


def to_cases(network: Model, variables: list[int], frame: Any) -> States:
    """A column of states for each of `variables`. One that the frame lacks is unobserved."""
    places, columns = {variable: place for place, variable in enumerate(variables)}, columns_of(frame)
    rows = len(frame) if hasattr(frame, "columns") else len(next(iter(columns.values()), ()))
    cases = np.full((len(variables), rows), UNOBSERVED, np.uint32)
    for name, column in columns.items():
        variable = network.variable(name)
        if variable not in places:
            raise InvalidArgumentError(f"`{name}` is not among the batch's columns")
        if len(column) != rows:
            raise InvalidArgumentError("a column needs one cell for each row")
        cases[places[variable]] = encode_for(network, variable, column, MISSING)
    return np.ascontiguousarray(cases.T)


def from_cases(network: Model, cases: States) -> "DataFrame":
    import pandas as pd

    codes = cases.view(np.int32).T
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(codes[v], pd.Index(network.states(v)))
            for v, name in enumerate(network.variables)
        }
    )


def from_marginals(network: Model, variables: Iterable[int], marginals: Floats, index: Any) -> "DataFrame":
    import pandas as pd

    pairs = [(network.name(variable), state) for variable in variables for state in network.states(variable)]
    columns = pd.MultiIndex.from_tuples(pairs, names=["variable", "state"])
    return pd.DataFrame(marginals, index=index, columns=columns, copy=False)
