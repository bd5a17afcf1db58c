"""File rename detection. Git cannot detect the rename of a file to an untracked path."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from posixpath import basename

_MIN_SIMILARITY = 0.5  # the share of distinct lines in common, as in git
# A line in more deleted files than this, such as a license header, identifies none of them.
_MAX_FILES_PER_LINE = 50


def find_renames(deleted: Mapping[str, bytes], added: Mapping[str, bytes]) -> dict[str, str]:
    """Map the path of each added file that is a renamed one to its old path."""
    paths_by_line: dict[bytes, list[str]] = defaultdict(list)
    paths_by_name: dict[str, list[str]] = defaultdict(list)
    line_counts = {}
    for old_path, data in deleted.items():
        lines = _get_distinct_lines(data)
        line_counts[old_path] = len(lines)
        paths_by_name[basename(old_path)].append(old_path)
        for line in lines:
            paths_by_line[line].append(old_path)

    candidates = []
    for new_path, data in added.items() if deleted else ():
        lines = _get_distinct_lines(data)
        shared_counts = Counter(
            old_path
            for line in lines
            if len(paths_by_line[line]) <= _MAX_FILES_PER_LINE
            for old_path in paths_by_line[line]
        )
        for old_path in {*shared_counts, *paths_by_name[basename(new_path)]}:
            similarity = shared_counts[old_path] / max(line_counts[old_path], len(lines), 1)
            has_same_name = basename(old_path) == basename(new_path)
            if has_same_name or similarity >= _MIN_SIMILARITY:
                candidates.append((has_same_name, similarity, old_path, new_path))

    renames: dict[str, str] = {}
    matched_paths = set()
    for _, _, old_path, new_path in sorted(candidates, reverse=True):
        if new_path not in renames and old_path not in matched_paths:
            renames[new_path] = old_path
            matched_paths.add(old_path)
    return renames


def _get_distinct_lines(data: bytes) -> set[bytes]:
    return set(map(bytes.strip, data.splitlines()))
