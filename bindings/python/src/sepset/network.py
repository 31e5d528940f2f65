"""Networks: files, one-off queries and fitting."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _frames
from ._arrays import Floats, States, doubles, floats, integers, output
from ._builder import Builder, new_network
from ._calls import FilePath, Function, Options, Progress, constant, nonnegative, path_text, report, smoothing
from ._library import Handle, ffi, lib, string
from ._model import Assignment, Keys
from ._options import Pairs, SearchOptions, compile_options, pair_list, search_options
from .data import CsvOptions, DataLike, as_data, csv_options
from .drawing import MOST_SHOWN, Drawing
from .results import Counts, Fit, Predictions, Score

if TYPE_CHECKING:
    from pandas import DataFrame

Format = Literal["bif", "xmlbif", "net", "xdsl", "uai"]
Method = Literal["elimination", "enumeration"]
Likelihoods = Mapping[Any, ArrayLike]
"""A weight for each state of each of some variables."""


class Network(Builder):
    """Variables with their states, parents and tables. A Markov network has plain factors instead."""

    def __init__(self, *, markov: bool = False) -> None:
        self._adopt(new_network(lib.sepset_network_new_markov if markov else lib.sepset_network_new))

    @classmethod
    def _own(cls, function: Function, *arguments: object) -> Self:
        return cls.__new__(cls)._adopt(new_network(function, *arguments))

    @classmethod
    def _share(cls, snapshot: Handle) -> Self:
        network = cls.__new__(cls)._adopt(snapshot)
        network._shared = True
        return network

    @classmethod
    def load(cls, source: FilePath | bytes, *, memory_limit: int | None = None, rescale_rows: bool = False) -> Self:
        """Reads a BIF, XMLBIF, NET, XDSL or UAI file, or its content, which may be gzipped."""
        options = Options(lib.sepset_load_options_init, rescale_rows=rescale_rows)
        options.set_positive(memory_limit=memory_limit)
        if isinstance(source, bytes):
            return cls._own(lib.sepset_network_load_memory, source, len(source), options.pointer)
        if memory_limit is None and not rescale_rows:
            return cls._own(lib.sepset_network_load, path_text(source))
        return cls._own(lib.sepset_network_load_with, path_text(source), options.pointer)

    @classmethod
    def random(
        cls,
        variables: int,
        *,
        max_parents: int | None = None,
        min_states: int | None = None,
        max_states: int | None = None,
        concentration: float | None = None,
        seed: int = 0,
    ) -> Self:
        """A random Bayesian network: by default with two states and up to two parents for each variable."""
        options = Options(lib.sepset_random_options_init, seed=seed)
        options.set_positive(variables=variables, max_parents=max_parents, concentration=concentration)
        options.set_positive(min_states=min_states, max_states=max_states)
        return cls._own(lib.sepset_network_random, options.pointer)

    @classmethod
    def learn(
        cls, data: DataLike, *, progress: Progress | None = None, **search: Unpack[SearchOptions]
    ) -> tuple[Self, Fit]:
        """Learns a t-cherry tree, and makes it a network with fitted tables."""
        options, rows = search_options(search), as_data(data)
        out, fit = ffi.new("sepset_network **"), ffi.new("sepset_fit *")
        with options.telling(progress) as pointer:
            report(lib.sepset_network_learn, rows._handle, pointer, out, fit)
        return cls._share(ffi.gc(out[0], lib.sepset_network_free)), Fit._read(fit)

    def save(self, path: FilePath, format: Format | None = None) -> None:
        """By default in the format that the extension names. After a failure the old file is whole."""
        report(lib.sepset_network_save, self._snapshot(), path_text(path), constant("FORMAT", format or "by_extension"))

    def to_text(self, format: Format = "bif") -> str:
        """The content of a file. `load` takes it encoded, since a str would be a path."""
        out = ffi.new("char **")
        report(lib.sepset_network_to_text, self._snapshot(), constant("FORMAT", format), out)
        return string(ffi.gc(out[0], lib.sepset_text_free))

    def load_evidence(self, source: FilePath | bytes) -> dict[str, str]:
        """The findings in a UAI .evid file, or in its content."""
        variables, states, count = (
            ffi.new("uint32_t[]", len(self)),
            ffi.new("uint32_t[]", len(self)),
            ffi.new("size_t *"),
        )
        outputs = variables, states, len(states), count
        if isinstance(source, bytes):
            report(lib.sepset_network_load_evidence_memory, self._snapshot(), source, len(source), *outputs)
        else:
            report(lib.sepset_network_load_evidence, self._snapshot(), path_text(source), *outputs)
        return self._named(ffi.unpack(variables, count[0]), ffi.unpack(states, count[0]))

    def copy(self) -> Self:
        return self._share(self._snapshot())

    __copy__ = copy

    def __getstate__(self) -> Any:
        # BIF keeps every name and bit, but no format holds a Markov network's names, or a network without variables.
        if len(self) and not self.is_markov:
            return self.to_text().encode()
        factors = [(scope, values.tolist()) for scope, values in self.factors()]
        return self.is_markov, {name: self.states(name) for name in self.variables}, factors

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, bytes):
            options = Options(lib.sepset_load_options_init, memory_limit=sys.maxsize)
            self._adopt(new_network(lib.sepset_network_load_memory, state, len(state), options.pointer))
            return
        markov, variables, factors = state
        Network.__init__(self, markov=markov)
        for name, states in variables.items():
            self.add_variable(name, states)
        for scope, values in factors:
            self.add_factor(scope, values)

    def __eq__(self, other: object) -> bool:
        return bool(self.__getstate__() == other.__getstate__()) if isinstance(other, Network) else NotImplemented

    def __repr__(self) -> str:
        links = f"{self._read(lib.sepset_network_factor_count)} factors" if self.is_markov else f"{self.arc_count} arcs"
        return f"<sepset.Network: {len(self)} variables, {links}>"

    def draw(self) -> Drawing:
        """The variables and arcs."""
        return Drawing(lib.sepset_network_draw, self._snapshot())

    def draw_moral_graph(self) -> Drawing:
        """The arcs without directions, and dashed lines between parents."""
        return Drawing(lib.sepset_network_draw_moral_graph, self._snapshot())

    def _repr_svg_(self) -> str | None:
        return self.draw().svg if len(self) <= MOST_SHOWN else None

    def intervene(self, assignment: Assignment) -> Self:
        """The network that results from do(variable = state). Variables keep their numbers."""
        variables, states = self._locate_all(assignment)
        return self._own(lib.sepset_network_intervene, self._snapshot(), variables, states, len(states))

    def unroll(self, pairs: Pairs, steps: int) -> tuple[Self, States]:
        """Repeats a two-slice network, with `pairs` as for a `Filter`.

        A repeated `x` is named `x@0`, `x@1` and so on. Entry `[step, v]` of the array is what `v` is at that step.
        """
        listed, out = pair_list(self, pairs), ffi.new("sepset_network **")
        numbers = np.empty((steps, len(self)), np.uint32)
        report(
            lib.sepset_network_unroll,
            self._snapshot(),
            listed,
            len(listed),
            steps,
            out,
            integers(numbers),
            numbers.size,
        )
        return self._share(ffi.gc(out[0], lib.sepset_network_free)), numbers

    def _question(
        self, findings: Assignment | None, likelihoods: Likelihoods | None, method: Method, memory_limit: int | None
    ) -> tuple[list[tuple[Any, ...]], Options]:
        entries: list[tuple[Any, ...]] = [(*self._locate(*item), ffi.NULL) for item in (findings or {}).items()]
        for variable, weights in (likelihoods or {}).items():
            v = self.variable(variable)
            entries.append((v, 0, doubles(floats(weights, self._shape([v])))))
        options = Options(lib.sepset_query_options_init, method=constant("METHOD", method))
        options.set_positive(memory_limit=memory_limit)
        return entries, options

    def posterior(
        self,
        targets: Keys,
        findings: Assignment | None = None,
        *,
        likelihoods: Likelihoods | None = None,
        method: Method = "elimination",
        memory_limit: int | None = None,
    ) -> Floats:
        """The joint posterior, with an axis for each target. It needs no tree; for many questions use an `Engine`."""
        entries, options = self._question(findings, likelihoods, method, memory_limit)
        numbers = self._list(targets)
        out = np.empty(self._shape(numbers))
        question = numbers, len(numbers), entries, len(entries), options.pointer
        report(lib.sepset_network_posterior, self._snapshot(), *question, doubles(out), out.size)
        return out

    def log_evidence(
        self,
        findings: Assignment | None = None,
        *,
        likelihoods: Likelihoods | None = None,
        method: Method = "elimination",
        memory_limit: int | None = None,
    ) -> float:
        """ln P(findings), without a tree."""
        entries, options = self._question(findings, likelihoods, method, memory_limit)
        out = ffi.new("double *")
        report(lib.sepset_network_log_evidence, self._snapshot(), entries, len(entries), options.pointer, out)
        return float(out[0])

    def to_frame(self, cases: ArrayLike) -> "DataFrame":
        """Cases such as samples, as a frame with a categorical column for each variable."""
        return _frames.from_cases(self, _arrays.cases(cases, len(self)))

    def fit(
        self,
        data: DataLike,
        *,
        smooth: float | None = None,
        max_iterations: int | None = None,
        tolerance: float | None = None,
        warm_start: bool = False,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Fit:
        """Replaces the tables by those that best explain the data: by counting, or by EM where cells are missing.

        By default `smooth`, 0.1, is added to every count, and EM stops after 500 iterations or a gain below
        1e-6 for each row. With `warm_start`, EM starts from the present tables.
        """
        options = Options(lib.sepset_fit_options_init, smooth=smoothing(smooth), warm_start=warm_start, seed=seed)
        options.set_positive(max_iterations=max_iterations)
        options.set(tolerance=sys.float_info.min if tolerance == 0 else nonnegative("tolerance", tolerance))
        rows, fit = as_data(data, self), ffi.new("sepset_fit *")
        with self._lock:
            # A copy is fitted, since `progress` may look at this network meanwhile.
            fitted, sizes = new_network(lib.sepset_network_clone, self._handle), self._sizes.copy()
            with options.telling(progress) as pointer:
                report(lib.sepset_network_fit, fitted, rows._handle, pointer, fit)
            if sizes != self._sizes:
                raise RuntimeError("the network gained variables during the fit")
            self._handle, self._shared = fitted, False
        return Fit._read(fit)

    def score(self, data: DataLike) -> Score:
        """The log-likelihood and BIC, with missing cells summed out."""
        rows, out = as_data(data, self), ffi.new("sepset_score *")
        report(lib.sepset_network_score, self._snapshot(), rows._handle, out)
        return Score._read(out)

    def add_expected_counts(self, data: DataLike, counts: Floats | None = None) -> Counts:
        """The E step of EM. `split_tables` names the counts, and `set_tables_from_counts` takes them."""
        rows, handle, out = as_data(data, self), self._snapshot(), ffi.new("double *")
        counts = output(counts, (lib.sepset_network_tables_len(handle),), zeroed=True)
        report(lib.sepset_network_add_expected_counts, handle, rows._handle, doubles(counts), counts.size, out)
        return Counts(counts, out[0])

    def predict(
        self,
        source: FilePath,
        destination: FilePath,
        targets: Keys = (),
        *,
        threads: int = 1,
        memory_limit: int | None = None,
        effort: float | None = None,
        progress: Progress | None = None,
        **csv: Unpack[CsvOptions],
    ) -> Predictions:
        """Copies a CSV file in constant memory, adding to each row the posteriors of the targets and ln P(e)."""
        reading, compiling, numbers = csv_options(csv), compile_options(self, memory_limit, effort), self._list(targets)
        options = Options(lib.sepset_predict_options_init, csv=reading.pointer, compile=compiling.pointer)
        options.set(targets=options.variables(numbers), threads=threads)
        paths, out = (path_text(source), path_text(destination)), ffi.new("sepset_predictions *")
        with reading.telling(progress):
            report(lib.sepset_network_predict, self._snapshot(), *paths, options.pointer, out)
        return Predictions(out.rows, out.impossible_rows, out.unknown_columns)

    def filter_log(
        self,
        pairs: Pairs,
        source: FilePath,
        destination: FilePath,
        targets: Keys = (),
        *,
        ahead: int = 0,
        empty_rows: Literal["ask", "skip", "step"] = "ask",
        memory_limit: int | None = None,
        effort: float | None = None,
        progress: Progress | None = None,
        **csv: Unpack[CsvOptions],
    ) -> int:
        """Copies a CSV log, adding the filtered targets to each row. Returns how many columns name no variable."""
        reading, compiling, numbers = csv_options(csv), compile_options(self, memory_limit, effort), self._list(targets)
        options = Options(lib.sepset_log_options_init, csv=reading.pointer, compile=compiling.pointer, ahead=ahead)
        options.set(targets=options.variables(numbers), empty_rows=constant("EMPTY_ROWS", empty_rows))
        listed, paths, out = pair_list(self, pairs), (path_text(source), path_text(destination)), ffi.new("size_t *")
        with reading.telling(progress):
            report(lib.sepset_network_filter_log, self._snapshot(), listed, len(listed), *paths, options.pointer, out)
        return int(out[0])
