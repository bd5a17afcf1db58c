"""Metrics that need a whole release, which per-file analysis cannot compute."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

from creak.api import Symbol, Unit

_TYPE_NAME = re.compile(r"(?<![\w.])(?:[a-z]\w*\.)*[A-Z]\w*")


def compute_project_metrics(
    classes: Sequence[tuple[Unit, Sequence[str]]],
) -> list[dict[str, float]]:
    """Return each unit's metrics plus DIT, NOC and fan-in. `classes` holds (unit, imports)."""
    symbols = [str(unit.symbol) for unit, _ in classes]
    unique_symbols = set(symbols)
    parents: defaultdict[str, set[str]] = defaultdict(set)
    fan_in: Counter[str] = Counter()
    for unit, imports in classes:
        resolve_names = partial(_resolve_names, unique_symbols, unit.symbol, imports)
        parents[str(unit.symbol)] |= resolve_names(unit.supertypes)
        fan_in.update(resolve_names(_TYPE_NAME.findall(unit.code)))
    child_counts = Counter(parent for supertypes in parents.values() for parent in supertypes)

    def compute_depth(symbol: str) -> int:
        ancestors, depth = parents[symbol], 0
        while ancestors and depth < len(unique_symbols):  # invalid code can inherit in a cycle
            ancestors = set[str]().union(*(parents[parent] for parent in ancestors))
            depth += 1
        return depth

    return [
        {**unit.metrics, "dit": compute_depth(symbol)}
        | {"noc": child_counts[symbol], "fan_in": fan_in[symbol]}
        for symbol, (unit, _) in zip(symbols, classes, strict=True)
    ]


def _resolve_names(
    symbols: set[str], owner: Symbol, imports: Sequence[str], names: Sequence[str]
) -> set[str]:
    """Return the other `symbols` that `names` denote inside `owner`, in Java's lookup order."""
    enclosing = [owner, *owner.list_enclosing_types()]
    single_imports = {imported.rpartition(".")[2]: imported for imported in imports}
    on_demand = [owner.package, *(name[:-2] for name in imports if name.endswith(".*")), ""]
    resolved = set()
    for name in set(names):
        candidates = [f"{scope}.{name}" for scope in enclosing]
        if name in single_imports:
            candidates.append(single_imports[name])
        else:
            candidates += [f"{scope}.{name}".lstrip(".") for scope in on_demand]
        resolved.add(next(filter(symbols.__contains__, candidates), str(owner)))
    return resolved - {str(owner)}
