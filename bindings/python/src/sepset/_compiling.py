"""The options of compiling, which trees, filters and predictions share."""

from collections.abc import Iterable, Mapping
from typing import Any

from ._calls import Options
from ._library import lib
from ._model import Key, Keys, Model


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


def pair_list(network: Model, pairs: Mapping[Any, Key]) -> list[tuple[int, int]]:
    """The fields of each `sepset_pair`."""
    return [(network.variable(previous), network.variable(current)) for previous, current in pairs.items()]
