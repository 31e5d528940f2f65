"""Options that several classes share."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

from ._calls import Options, constant, smoothing
from ._library import lib
from ._model import Key, Keys, Model

Pairs = Iterable[tuple[Key, Key]] | Mapping[Any, Key]
"""Each is (previous, current): a variable, and the one whose value it holds from a step ago."""


def compile_options(
    network: Model,
    memory_limit: int | None,
    effort: float | None,
    reads: Keys | None = None,
    observes: Keys | None = None,
    adjustable: Keys | None = None,
    sets: Iterable[Keys] = (),
) -> Options:
    options = Options(lib.sepset_compile_options_init)
    options.set_positive(memory_limit=memory_limit, effort=effort)
    lists = {"reads": reads, "observes": observes, "adjustable": adjustable}
    options.set(**{name: options.variables(network._optional_list(keys)) for name, keys in lists.items()})
    declared = [options.variables(network._list(variables)) for variables in sets]
    options.set(sets=options.array("sepset_variables", declared), set_count=len(declared))
    return options


class SearchOptions(TypedDict, total=False):
    """How to look for a t-cherry tree."""

    order: int
    """The number of variables in a clique. 3 by default."""
    search: Literal["regrow", "greedy", "lookahead", "complete"]
    smooth: float
    """Added to every count. 0.1 by default."""
    effort: float
    """Scales the work of "regrow", the default search."""
    depth: int
    """The cliques in a batch of "lookahead". 2 by default."""
    seed: int


def search_options(search: SearchOptions) -> Options:
    if unknown := search.keys() - SearchOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    options = Options(lib.sepset_search_options_init, search=constant("SEARCH", search.get("search", "regrow")))
    options.set(smooth=smoothing(search.get("smooth")), seed=search.get("seed"))
    options.set_positive(order=search.get("order"), effort=search.get("effort"), depth=search.get("depth"))
    return options


def pair_list(network: Model, pairs: Pairs) -> list[tuple[int, int]]:
    """The fields of each `sepset_pair`."""
    listed = pairs.items() if isinstance(pairs, Mapping) else pairs
    return [(network.variable(previous), network.variable(current)) for previous, current in listed]
