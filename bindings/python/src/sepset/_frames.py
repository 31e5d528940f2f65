"""Between data frames, whose cells are names, and arrays of state numbers. pandas is imported only when needed."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ._arrays import UNOBSERVED, Floats, States
from ._model import Model
from .errors import InvalidArgumentError

if TYPE_CHECKING:
    from pandas import DataFrame, MultiIndex

MISSING = ("", "?")
READ_AS_GAPS = frozenset(("None", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan"))
LetterCase = Literal["ask", "merge", "keep"]


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") or hasattr(value, "keys")


def columns_of(frame: Any) -> dict[str, Any]:
    listed = list(frame.items() if hasattr(frame, "items") else ((name, frame[name]) for name in frame.columns))
    columns = {str(name): column for name, column in listed}
    if len(columns) < len(listed):
        raise InvalidArgumentError("each column needs a name of its own")
    return columns


def row_count(frame: Any) -> int:
    return len(frame) if hasattr(frame, "columns") else len(next(iter(frame.values()), ()))


def label(value: object) -> str:
    """pandas turns whole numbers into floats where a column has gaps."""
    return str(int(value)) if isinstance(value, float | np.floating) and value.is_integer() else str(value).strip()


def spells(state: str, value: object) -> bool:
    """Whether `value` is a number, and the name of the state is that number."""
    try:
        return not isinstance(value, bool | np.bool_) and float(state) == value
    except ValueError:
        return False


def encode(column: Any, number_of: Callable[[object], int], *, keep_unused: bool) -> States:
    """Asks `number_of` once for each distinct value: in a categorical's order, or else sorted."""
    import pandas as pd

    if isinstance(column, str):
        raise TypeError(f"a column is a list of cells, not the one string {column!r}")
    cells = column.array if isinstance(column, pd.Series) else pd.Series(column).array
    if isinstance(cells, pd.Categorical):
        codes, values = cells.codes, cells.categories.tolist()
        order = (
            range(len(values)) if keep_unused else np.flatnonzero(np.bincount(codes.astype(np.intp) + 1)[1:]).tolist()
        )
    else:
        codes, distinct = cells.factorize()
        values = distinct.tolist()
        order = sorted(range(len(values)), key=lambda code: (isinstance(values[code], str), values[code]))
    numbers = np.full(len(values) + 1, UNOBSERVED, np.uint32)
    numbers[order] = [number_of(values[code]) for code in order]
    return numbers.take(codes)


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
    """Spelling may differ, since pandas reads TRUE as True and 01 as 1."""
    states = network.states(variable)

    def number_of(value: object) -> int:
        name = label(value)
        for exact in (str(value), name):
            if exact in states:
                return states.index(exact)
        if name in missing:
            return UNOBSERVED
        alike = [s for s, state in enumerate(states) if state.casefold() == name.casefold() or spells(state, value)]
        return alike[0] if len(alike) == 1 else network.state(variable, name)

    cells = encode(column, number_of, keep_unused=False)
    for state in READ_AS_GAPS.intersection(states) if hasattr(column, "isna") else ():
        if column.isna().any() and state not in getattr(column.dtype, "categories", ()) and not (column == state).any():
            raise InvalidArgumentError(
                f"NaN in `{network.variable_name(variable)}` may be the state `{state}`, which pandas reads as a gap: "
                "give read_csv keep_default_na=False, or write real gaps as '?'"
            )
    return cells


def to_cases(network: Model, variables: list[int], columns: dict[int, Any], rows: int) -> States:
    """A column of states for each of `variables`. One that is not among `columns` is unobserved."""
    cases = np.full((rows, len(variables)), UNOBSERVED, np.uint32)
    for place, variable in enumerate(variables):
        if variable in columns:
            if len(columns[variable]) != rows:
                raise InvalidArgumentError("a column needs one cell for each row")
            cases[:, place] = encode_for(network, variable, columns[variable], MISSING)
    return cases


def from_cases(network: Model, cases: States) -> "DataFrame":
    import pandas as pd

    codes = cases.view(np.int32).T
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(codes[v], pd.Index(network.states(v)))
            for v, name in enumerate(network.variables)
        }
    )


def marginal_labels(network: Model, variables: Iterable[int]) -> "MultiIndex":
    import pandas as pd

    pairs = [(network.variable_name(variable), state) for variable in variables for state in network.states(variable)]
    return pd.MultiIndex.from_tuples(pairs, names=["variable", "state"])


def from_marginals(marginals: Floats, labels: "MultiIndex", cases: object) -> "DataFrame":
    """With the index of `cases`, if they have one."""
    import pandas as pd

    index = cases.index if isinstance(cases, pd.DataFrame) else None
    return pd.DataFrame(marginals, index=index, columns=labels.copy(), copy=False)
