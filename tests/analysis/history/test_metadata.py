import pytest

from creak.history.metadata import Mailmap, is_bot
from tests.analysis.history.helpers import build_source, read_history

MAILMAP = """# Ignored <a@example.org>
Ada <ada@example.org>
<ada@example.org> <old@example.org>
Bo <bo@example.org> <B@example.org> # Comment <c@example.org>
Cy <cy@example.org> Root <shared@example.org>
"""


@pytest.mark.parametrize(
    ("name", "email", "expected"),
    [
        ("A", "a@example.org", "a"),
        ("A", "ADA@example.org", "ada"),
        ("A", "old@example.org", "ada"),
        ("B", "b@example.org", "bo"),
        ("root", "shared@example.org", "cy"),
        ("Other", "shared@example.org", "other"),
    ],
)
def test_resolves_each_form_of_mailmap_entry(name, email, expected):
    assert Mailmap(MAILMAP).resolve_author(name, email) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_metadata_is_read_from_the_commit_in_a_bare_clone(repo, tmp_path, encoding):
    repo.commit({"A.java": build_source("A")})
    repo.commit({"A.java": build_source("A", 1)}, author="Alias")
    reformat = repo.commit({"A.java": None, "B.java": build_source("A", 2)}, "Fix it", author="Bo")
    texts = {
        ".mailmap": "Ada Quill <ada@example.org> <alias@example.org>\r\n",
        ".git-blame-ignore-revs": f"{reformat.upper()} # Reformat\r\n\r\n# {'0' * 40}\r\nnone\r\n",
    }
    with_metadata = repo.commit({name: text.encode(encoding) for name, text in texts.items()})
    repo.commit(dict.fromkeys(texts))
    bare = repo.clone(tmp_path / "bare", "--bare")
    for commit, expected in ((with_metadata, (1, 0, 1)), ("HEAD", (2, 1, 3))):
        counts = read_history(bare, "B.java", commit).counts
        assert (counts.changes_last_year, counts.fixes, counts.authors) == expected


@pytest.mark.parametrize(
    ("body", "change_count"),
    [
        ('\r\n\tString s="a b"+ ++i; // comment\r\n', 0),
        ('String s = "a  b" + ++i;', 1),
        ('String s = "a b" + + +i;', 1),
    ],
)
def test_a_bot_commit_counts_only_if_it_changes_tokens(repo, body, change_count):
    repo.commit({"A.java": 'class A { String s = "a b" + ++i; }'})
    repo.commit({"A.java": f"class A {{{body}}}"}, author="tidy[bot]")
    assert read_history(repo, "A.java").counts.changes_last_year == change_count


def test_distinguishes_bots_from_people():
    assert all(is_bot(name, "") for name in ("tidy[bot]", "GitHub Actions", "update-robot"))
    assert not any(is_bot(name, "talbot@example.org") for name in ("Jo Talbot", "Al Jenkins"))
