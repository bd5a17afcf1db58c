from creak.matching.renames import find_renames
from tests.java_builders import build_long_method


def test_pairs_moved_files_by_name_or_content():
    deleted = {
        "a/Same.java": b"one",
        "Old.java": build_long_method("total").encode(),
        "Gone.java": b"two",
    }
    added = {
        "b/Same.java": b"three",
        "New.java": build_long_method("x").encode(),
        "Z.java": build_long_method("weigh", word="mass").encode(),
    }
    assert find_renames(deleted, added) == {"b/Same.java": "a/Same.java", "New.java": "Old.java"}
