"""Cohesion metrics, and groups of methods that share fields."""

from collections import Counter

from creak.core.symbol import Symbol
from creak.core.units import Responsibility
from creak.java.facts import TypeFacts, decode_name

_MAX_GROUPED_FIELDS = 64  # the most used ones; comparing every pair would be quadratic
_MIN_OVERLAP = 0.25


def find_field_users(facts: TypeFacts) -> dict[bytes, set[int]]:
    """Return the indices of the methods that use each field, omitting unused fields."""
    users: dict[bytes, set[int]] = {}
    for index, method in enumerate(facts.methods):
        for name in method.body.own_fields:
            users.setdefault(name, set()).add(index)
    return users


def compute_tcc(facts: TypeFacts) -> float:
    method_count = sum(method.has_body for method in facts.methods)
    if method_count < 2:
        return 1.0
    # Methods with the same fields have the same neighbors, so each such set is counted once.
    field_sets = Counter(frozenset(method.body.own_fields) for method in facts.methods)
    shared = {
        name: _to_bitset(users) for name, users in facts.field_users.items() if len(users) > 1
    }
    pair_count = 0
    for fields, methods in field_sets.items():
        neighbors = 0
        for name in fields:
            neighbors |= shared.get(name, 0)
        pair_count += methods * max(neighbors.bit_count() - 1, 0)
    return pair_count / (method_count * (method_count - 1))


def compute_lcom(facts: TypeFacts) -> float:
    method_count, users = sum(method.has_body for method in facts.methods), facts.field_users
    if method_count < 2 or not users:
        return 0.0
    return (method_count - sum(map(len, users.values())) / len(users)) / (method_count - 1)


def find_responsibilities(facts: TypeFacts) -> tuple[Responsibility, ...]:
    """Cluster the fields that are used together, and assign each method to its main cluster."""
    non_accessors = {index for index, method in enumerate(facts.methods) if not method.is_accessor}
    shared = [(name, users & non_accessors) for name, users in facts.field_users.items()]
    shared = [(name, users) for name, users in shared if len(users) > 1]
    shared.sort(key=lambda entry: (-len(entry[1]), entry[0]))
    seeds: list[set[int]] = []
    field_groups: dict[bytes, int] = {}
    for name, users in shared[:_MAX_GROUPED_FIELDS]:
        overlaps = [len(users & seed) / len(users | seed) for seed in seeds]
        if max(overlaps, default=0) >= _MIN_OVERLAP:
            field_groups[name] = overlaps.index(max(overlaps))
        else:
            field_groups[name] = len(seeds)
            seeds.append(users)

    members: list[list[Symbol]] = [[] for _ in seeds]
    for method in facts.methods:
        groups = [field_groups[name] for name in method.body.own_fields if name in field_groups]
        if groups:
            # A tie goes to the later, narrower group, which is more specific to the method.
            best_group = max(groups, key=lambda group: (groups.count(group), group))
            members[best_group].append(method.symbol)
    responsibilities = [
        Responsibility(
            tuple(methods),
            tuple(decode_name(name) for name in field_groups if field_groups[name] == group),
        )
        for group, methods in enumerate(members)
        if len(methods) > 1
    ]
    return tuple(sorted(responsibilities, key=lambda group: -len(group.methods)))


def _to_bitset(indices: set[int]) -> int:
    return sum(1 << index for index in indices)
