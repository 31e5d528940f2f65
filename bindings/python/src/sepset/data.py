"""Data sets."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, Unpack
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _frames
from ._arrays import doubles, floats, integers
from ._calls import FilePath, Function, Options, Progress, check, constant, make, path_text, report, text, texts
from ._library import Handle, ffi, lib, string
from ._model import Key, Model, number
from .errors import InvalidArgumentError, UnknownNameError

if TYPE_CHECKING:
    from pandas import DataFrame

Frame: TypeAlias = "DataFrame | Mapping[str, Any]"
"""A data frame, or a dict of columns."""


class CsvOptions(TypedDict, total=False):
    """How to read a CSV file."""

    missing: Iterable[str]
    """The cells that stand for a missing value. By default the empty cell and "?"."""
    ignore: Iterable[str]
    """Columns to leave out."""
    weights: str
    """The column that holds each row's weight."""
    separator: str
    """By default, whichever of comma, semicolon and tab the first rows use."""
    letter_case: _frames.LetterCase
    """For values of a column that differ only in letter case. By default they are refused."""


def csv_options(csv: CsvOptions) -> Options:
    if unknown := csv.keys() - CsvOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    options = Options(lib.sepset_csv_options_init, letter_case=constant("LETTER_CASE", csv.get("letter_case", "ask")))
    for field, values in (("missing", csv.get("missing")), ("ignore", csv.get("ignore"))):
        if values is not None:
            names = texts(values)
            options.set(**{field: options.array("char *", names), f"{field}_count": len(names)})
    options.set(weights=text(csv["weights"]) if "weights" in csv else None)
    options.set(separator=ord(csv["separator"]) if "separator" in csv else None)
    return options


def new_data(function: Function, *arguments: object) -> Handle:
    return make("sepset_data", lib.sepset_data_free, function, *arguments)


class Data:
    """Rows of discrete observations. It never changes, so threads may share it."""

    def __init__(
        self,
        frame: Frame,
        *,
        network: Model | None = None,
        weights: str | ArrayLike | None = None,
        missing: Collection[str] = _frames.MISSING,
        letter_case: _frames.LetterCase = "ask",
    ) -> None:
        """Copies a frame whose cells name states. NaN and None are missing, and `weights` may name a column.

        With a `network`, cells are checked against its states. Without one, a column's states are its categories,
        or else its sorted values, and `letter_case` is as for a CSV file.
        """
        columns = _frames.columns_of(frame)
        if isinstance(weights, str):
            if weights not in columns:
                raise UnknownNameError(f"there is no column `{weights}`")
            weights = columns.pop(weights)
        self._handle = new_data(lib.sepset_data_new, _frames.row_count(columns))
        known = set() if network is None else set(network.variables)
        for name, column in columns.items():
            if network is None:
                states, cells = _frames.encode_freely(column, missing, letter_case)
            elif name in known:
                states, cells = (
                    network.states(name),
                    _frames.encode_for(network, network.variable(name), column, missing),
                )
            elif name.casefold() in map(str.casefold, known):
                states, cells = _frames.encode_freely(column, missing, "keep")
            else:
                # Only the name of such a column matters, which the library checks for slips.
                states, cells = ["?"], np.full(len(self), _arrays.UNOBSERVED, np.uint32)
            arguments = text(name), texts(states), len(states), integers(cells), cells.size
            report(lib.sepset_data_add_column, self._handle, *arguments)
        self._weigh(weights)

    @classmethod
    def _own(cls, function: Function, *arguments: object) -> Self:
        data = cls.__new__(cls)
        data._handle = new_data(function, *arguments)
        return data

    def _weigh(self, weights: ArrayLike | None) -> Self:
        if weights is not None:
            values = floats(weights, (len(self),))
            status = lib.sepset_data_set_weights(self._handle, doubles(values), values.size)
            check(status, "weights must be finite and not negative")
        return self

    @classmethod
    def load(
        cls,
        source: FilePath | bytes,
        *,
        network: Model | None = None,
        progress: Progress | None = None,
        **csv: Unpack[CsvOptions],
    ) -> Self:
        """Reads a CSV file, or its content, which may be gzipped. A `network` decides the columns and states."""
        options = csv_options(csv)
        options.set(network=None if network is None else network._snapshot())
        with options.telling(progress) as pointer:
            if isinstance(source, bytes):
                return cls._own(lib.sepset_data_load_memory, source, len(source), pointer)
            return cls._own(lib.sepset_data_load, path_text(source), pointer)

    @classmethod
    def from_cases(cls, network: Model, cases: ArrayLike, *, weights: ArrayLike | None = None) -> Self:
        """Copies an array with a row for each case and a state number, or -1, for each variable."""
        cells = _arrays.cases(cases, len(network))
        return cls._own(lib.sepset_data_from_cases, network._snapshot(), integers(cells), cells.size)._weigh(weights)

    def __len__(self) -> int:
        return int(lib.sepset_data_row_count(self._handle))

    def __repr__(self) -> str:
        return f"<sepset.Data: {len(self)} rows, {len(self.columns)} columns, {self.missing_count} cells missing>"

    @property
    def columns(self) -> list[str]:
        count = lib.sepset_data_column_count(self._handle)
        return [string(lib.sepset_data_column_name(self._handle, column)) for column in range(count)]

    @property
    def missing_count(self) -> int:
        return int(lib.sepset_data_missing_count(self._handle))

    def _column(self, column: Key) -> int:
        names = self.columns
        if not isinstance(column, str):
            return number(column, len(names), "column")
        if column not in names:
            raise UnknownNameError(f"there is no column `{column}`")
        return names.index(column)

    def mutual_information(self, *columns: Key, smooth: float = 0.0) -> float:
        """The total correlation of some columns in bits, from the rows that have all of them."""
        numbers, out = [self._column(column) for column in columns], ffi.new("double *")
        status = lib.sepset_data_mutual_information(self._handle, numbers, len(numbers), smooth, out)
        check(status, "the columns must differ, and smooth must not be negative")
        return float(out[0])


DataLike: TypeAlias = "Data | Frame | FilePath"
"""A data set, a frame or the path of a CSV file."""


def match_columns(network: Model, frame: Frame) -> dict[int, Any]:
    """The frame's column for each variable that has one."""
    columns, numbers = _frames.columns_of(frame), {name: v for v, name in enumerate(network.variables)}
    if columns.keys() <= numbers.keys():
        return {numbers[name]: column for name, column in columns.items()}
    # The library decides as for a file with this header: it allows another letter case, and refuses likely slips.
    header = io.StringIO()
    csv.writer(header, quoting=csv.QUOTE_ALL).writerows([columns, "?" * len(columns)])
    matched = Data.load(header.getvalue().encode(), network=network, separator=",").columns
    loosely = {normalize("NFKC", name).strip().lower(): column for name, column in columns.items()}
    return {
        numbers[name]: columns[name] if name in columns else loosely[normalize("NFKC", name).lower()]
        for name in matched
    }


def as_data(data: DataLike, network: Model | None = None) -> Data:
    given: Any = data
    if isinstance(given, Data):
        return given
    if _frames.is_frame(given):
        return Data(given, network=network)
    if hasattr(given, "shape"):
        raise InvalidArgumentError("an array has no names; pass it through Data.from_cases")
    return Data.load(given, network=network)
