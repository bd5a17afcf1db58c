"""Git commands on the first-parent line."""

from creak.git.repository import Repository


def list_first_parent_times(repository: Repository, head: str) -> dict[str, int]:
    """Return the committer time of `head` and of its first-parent ancestors, oldest first."""
    words = repository.run_for_words("rev-list", "--first-parent", "--timestamp", head, "--")
    return dict(zip(words[::-2], map(int, words[-2::-2]), strict=True))
