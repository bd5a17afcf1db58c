"""Match each unit after a change with the unit that it was before.

A match consumes the old unit's code that the new unit contains. The parts of a split unit
therefore all match it, and of a unit and its copy only one does.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from typing import NamedTuple

from creak.core.units import Kind, Unit, UnitId
from creak.matching.unit_index import Shingle, UnitIndex, are_identical, get_content_key

# Two units match if this share of the shingles of either is in the other.
_MIN_SHARED_RATIO = 0.6
# Splitting adds calls and returns, so the parts have more statements in total than the original.
_MAX_SPLIT_RATIO = 1.25
# These bound the search for one unit's match, so that a huge change takes linear time.
_MAX_POSTINGS = 2_000
_MAX_CANDIDATES = 20


class UnitMatch(NamedTuple):
    old_id: UnitId
    is_identical: bool


def match_units(
    before: UnitIndex, after: UnitIndex, unit_ids: Collection[UnitId]
) -> dict[UnitId, UnitMatch]:
    """Match `unit_ids` of `after` across moves and renames. New units have no entry."""
    matches = {}
    for new_id in unit_ids:
        if match := _match_same_name(before, after, new_id):
            matches[new_id] = match
    if len(matches) == len(unit_ids):
        return matches  # the usual case needs no search
    matches = _Matcher(before, after).match_all(unit_ids)
    return {new_id: matches[new_id] for new_id in unit_ids if new_id in matches}


def match_unit(old_units: Sequence[Unit], new_units: Sequence[Unit], index: int) -> int | None:
    """Match `new_units[index]` within one file, and return an index in `old_units`."""
    unit_id = UnitId("", index)
    match = match_units(UnitIndex({"": old_units}), UnitIndex({"": new_units}), [unit_id])
    return match[unit_id].old_id.unit_index if match else None


def find_predecessor(
    old_units: Sequence[Unit], new_units: Sequence[Unit], index: int
) -> int | None:
    """Like `match_unit`, but a rewritten unit is the same unit, and an extracted part is new."""
    before, after = UnitIndex({"": old_units}), UnitIndex({"": new_units})
    new_id = UnitId("", index)
    if same_name := after.find_same_name(new_id, before):
        return same_name.unit_index
    if (old_index := match_unit(old_units, new_units, index)) is None:
        return None
    old_id = UnitId("", old_index)
    if before[old_id].name == after[new_id].name and not before.find_same_name(old_id, after):
        return old_index  # its parameters or its class changed
    old_shingles = before.get_shingles(old_id)
    shared_count = (old_shingles & after.get_shingles(new_id)).total()
    return old_index if _is_majority(shared_count, old_shingles) else None


def _match_same_name(before: UnitIndex, after: UnitIndex, new_id: UnitId) -> UnitMatch | None:
    """Match a unit that kept its name and most of its code. No other match takes precedence."""
    old_id = after.find_same_name(new_id, before)
    if old_id is None:
        return None
    if are_identical(before[old_id], after[new_id]):
        return UnitMatch(old_id, is_identical=True)
    old_shingles, new_shingles = before.get_shingles(old_id), after.get_shingles(new_id)
    shared_count = (old_shingles & new_shingles).total()
    if _is_majority(shared_count, old_shingles) and _is_majority(shared_count, new_shingles):
        return UnitMatch(old_id, is_identical=False)
    return None


def _is_majority(count: int, shingles: Counter[Shingle]) -> bool:
    return count >= _MIN_SHARED_RATIO * shingles.total()


class _Matcher:
    """Assigns matches in passes, from the strongest evidence to the weakest."""

    def __init__(self, before: UnitIndex, after: UnitIndex) -> None:
        self._before, self._after = before, after
        self._matches: dict[UnitId, UnitMatch] = {}
        self._unconsumed: dict[UnitId, Counter[Shingle]] = {}
        self._successors: dict[UnitId, dict[UnitId, int]] = defaultdict(dict)  # shared shingles

    def match_all(self, unit_ids: Collection[UnitId]) -> dict[UnitId, UnitMatch]:
        same_names = {}
        for new_id in self._after:
            if match := _match_same_name(self._before, self._after, new_id):
                self._record_match(new_id, *match)
            elif old_id := self._after.find_same_name(new_id, self._before):
                same_names[new_id] = old_id
        for new_id, old_id in same_names.items():
            if _is_majority(self._count_shared(new_id, old_id), self._before.get_shingles(old_id)):
                self._consume_shingles(
                    new_id, old_id
                )  # it grew, perhaps by inlining a better match
        self._match_identical_units()
        for new_id in self._filter_unmatched(same_names):
            shared_count = self._count_shared(new_id, same_names[new_id])
            if _is_majority(shared_count, self._after.get_shingles(new_id)):
                self._record_match(new_id, same_names[new_id])
        self._match_by_content(self._filter_unmatched(unit_ids))
        for new_id in self._filter_unmatched(unit_ids):
            self._match_by_name(new_id)
        return self._matches

    def _filter_unmatched(self, unit_ids: Iterable[UnitId]) -> list[UnitId]:
        return [unit_id for unit_id in unit_ids if unit_id not in self._matches]

    def _match_identical_units(self) -> None:
        """Pair units that have the same tokens one to one, within a file first."""
        old_ids = [old_id for old_id in self._before if not self._successors[old_id]]
        old_keys = {old_id: get_content_key(self._before[old_id]) for old_id in old_ids}
        new_ids = self._filter_unmatched(self._after)
        new_keys = {new_id: get_content_key(self._after[new_id]) for new_id in new_ids}
        for within_file in (True, False):
            queues: dict[Hashable, deque[UnitId]] = defaultdict(deque)
            for old_id, key in old_keys.items():
                if not self._successors[old_id]:
                    queues[key, within_file and old_id.path].append(old_id)
            for new_id in self._filter_unmatched(new_ids):
                if queue := queues.get((new_keys[new_id], within_file and new_id.path)):
                    self._record_match(new_id, queue.popleft(), is_identical=True)

    def _match_by_content(self, unit_ids: Collection[UnitId]) -> None:
        def rank_pair(pair: tuple[UnitId, UnitId]) -> tuple[int, bool, int]:
            new_id, old_id = pair
            old_size = len(self._before[old_id].masked)  # prefers a nested unit to its parent
            return -self._count_shared(new_id, old_id), new_id.path != old_id.path, old_size

        pairs = [(new, old) for new in unit_ids for old in self._find_candidates(new)]
        for new_id, old_id in sorted(pairs, key=rank_pair):
            if new_id not in self._matches and self._is_continuation(new_id, old_id):
                self._record_match(new_id, old_id)

    def _find_candidates(self, new_id: UnitId) -> list[UnitId]:
        """Return the old units that have the rarest shingles of `new_id` unconsumed."""
        old_ids_by_shingle = self._shingle_index[self._after[new_id].kind]
        shingles = self._after.get_shingles(new_id)
        postings = sorted(filter(None, map(old_ids_by_shingle.get, shingles)), key=len)
        hit_counts = Counter(islice(chain.from_iterable(postings), _MAX_POSTINGS))
        return [old_id for old_id, _ in hit_counts.most_common(_MAX_CANDIDATES)]

    def _is_continuation(self, new_id: UnitId, old_id: UnitId) -> bool:
        shared_count = self._count_shared(new_id, old_id)
        if _is_majority(shared_count, self._after.get_shingles(new_id)):
            return True  # renamed, moved or extracted
        return (  # renamed or moved, and grown
            _is_majority(shared_count, self._before.get_shingles(old_id))
            and not self._after.find_same_name(new_id, self._before)
            and not self._before.find_same_name(old_id, self._after)
        )

    def _match_by_name(self, new_id: UnitId) -> None:
        """Match a grown or rewritten unit that kept its name, if not its signature."""
        new_unit = self._after[new_id]
        if same_name := self._after.find_same_name(new_id, self._before):
            old_ids = [same_name]
        else:
            overloads = self._before.list_overloads(new_id.path, new_unit.name)
            old_ids = [
                old_id
                for old_id in islice(overloads, _MAX_CANDIDATES)
                if self._before[old_id].kind == new_unit.kind
                and not self._before.find_same_name(old_id, self._after)
            ]
        if old_ids := [old_id for old_id in old_ids if self._has_capacity(old_id, new_id)]:
            self._record_match(new_id, max(old_ids, key=partial(self._count_shared, new_id)))

    def _has_capacity(self, old_id: UnitId, new_id: UnitId) -> bool:
        """Whether `old_id` has no other successor, or `new_id` is one part of its split."""
        successors = self._successors[old_id]
        if not successors or new_id in successors:
            return True
        total = sum(self._after[part].metrics["statements"] for part in (new_id, *successors))
        return total <= _MAX_SPLIT_RATIO * self._before[old_id].metrics["statements"]

    def _record_match(self, new_id: UnitId, old_id: UnitId, is_identical: bool = False) -> None:
        self._matches[new_id] = UnitMatch(old_id, is_identical)
        if is_identical:
            self._successors[old_id][new_id] = 0  # never read: the pair is not compared again
            self._unconsumed[old_id] = Counter()
        elif new_id not in self._successors[old_id]:
            self._consume_shingles(new_id, old_id)
        if not self._after.list_enclosing(new_id):  # its code has also left any enclosing unit
            for enclosing_id in self._before.list_enclosing(old_id):
                shingles = self._after.get_shingles(new_id)
                self._unconsumed[enclosing_id] = self._get_unconsumed(enclosing_id) - shingles

    def _consume_shingles(self, new_id: UnitId, old_id: UnitId) -> None:
        self._successors[old_id][new_id] = self._count_shared(new_id, old_id)
        self._unconsumed[old_id] = self._get_unconsumed(old_id) - self._after.get_shingles(new_id)

    def _count_shared(self, new_id: UnitId, old_id: UnitId) -> int:
        """Count the shingles of `old_id` that `new_id` has consumed, or can consume."""
        if new_id in self._successors[old_id]:
            return self._successors[old_id][new_id]
        return (self._after.get_shingles(new_id) & self._get_unconsumed(old_id)).total()

    def _get_unconsumed(self, old_id: UnitId) -> Counter[Shingle]:
        if old_id in self._unconsumed:
            return self._unconsumed[old_id]
        return self._before.get_shingles(old_id)

    @cached_property
    def _shingle_index(self) -> dict[Kind, dict[Shingle, list[UnitId]]]:
        index: dict[Kind, dict[Shingle, list[UnitId]]] = defaultdict(lambda: defaultdict(list))
        for old_id in self._before:
            old_ids_by_shingle = index[self._before[old_id].kind]
            for shingle in self._get_unconsumed(old_id):
                old_ids_by_shingle[shingle].append(old_id)
        return index
