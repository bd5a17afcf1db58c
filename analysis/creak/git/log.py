"""Git commands that read commits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from creak.git.raw import Change, parse_change
from creak.git.repository import JAVA_PATHSPEC, Repository


class LogEntry(Struct, frozen=True):
    id: str
    time: int  # the author date, which a rebase preserves, capped at the committer date
    author: str
    subject: str
    changes: Sequence[Change]
    email: str = ""


class FileCommit(Struct, frozen=True, kw_only=True):
    entry: LogEntry  # with the change to one file
    commit_time: int
    parent_blobs: Mapping[str, str | None]  # the file in each parent, by commit id


def read_log(
    repository: Repository, requests: Sequence[str], option: str, pathspec: str = JAVA_PATHSPEC
) -> Iterator[LogEntry]:
    """Diff each request, "COMMIT" or "COMMIT PARENT", and yield those that change a Java file."""
    output = repository.run(
        *("diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "--no-abbrev", option, "-l1000"),
        *("--encoding=UTF-8", "--format=%H%x00%at%x00%ct%x00%an%x00%ae%x00%s", "--", pathspec),
        stdin="".join(f"{request}\n" for request in requests).encode(),
    )
    fields = iter(output.split(b"\0"))
    field = next(fields)
    while field:
        commit_id = field.decode()
        author_time, commit_time, name, email, subject = (
            next(fields).decode(errors="replace") for _ in range(5)
        )
        changes = []
        # In a combined diff, an empty field follows the subject.
        field = next(fields).lstrip() or next(fields, b"")
        while field.startswith(b":"):
            if not (change := parse_change(field, fields)).is_submodule:
                changes.append(change)
            field = next(fields)
        if changes:
            time = min(int(author_time or 0), int(commit_time or 0))
            yield LogEntry(
                id=commit_id, time=time, author=name, subject=subject, changes=changes, email=email
            )


def read_authors(repository: Repository, commits: Sequence[str]) -> list[list[str]]:
    """Return the author's name and email for each of `commits`, which must be distinct."""
    if not commits:
        return []
    arguments = "--stdin", "--no-walk=unsorted", "--encoding=UTF-8", "--format=%an%x00%ae"
    output = repository.run("rev-list", *arguments, stdin="\n".join(commits).encode())
    return [line.split("\0") for line in output.decode(errors="replace").split("\n")[1::2]]


def read_commit_messages(repository: Repository, head: str) -> dict[str, str]:
    """Return the full message of `head` and of each of its ancestors, by commit id."""
    output = repository.run("rev-list", "--encoding=UTF-8", "--format=%x00%B%x00", head, "--")
    fields = output.decode(errors="replace").split("\0")
    pairs = zip(fields[:-1:2], fields[1::2], strict=True)  # "commit ID", then its message
    return {header.split()[-1]: message for header, message in pairs}


def list_first_parents(repository: Repository, head: str, max_count: int) -> list[str]:
    """Return `head` and its first-parent ancestors, newest first."""
    return repository.run_for_words("rev-list", "--first-parent", f"-{max_count}", head, "--")


def list_file_commits(repository: Repository, head: str, path: str, after_time: int) -> list[str]:
    """Return the first-parent commits that changed `path` after `after_time`, newest first."""
    options = "--first-parent", f"--max-age={max(after_time + 1, 0)}"
    return repository.run_for_words("rev-list", *options, head, "--", f":(top,literal){path}")


def read_file_log(
    repository: Repository, heads: Sequence[str], path: str, max_count: int
) -> list[FileCommit]:
    """Return the commits in which `path` differs from every parent, children before parents."""
    pathspec = f":(top,literal){path}"
    # `--parents` would print rewritten parents, and `%P` alone prints the real ones.
    output = repository.run(
        *("rev-list", "--date-order", "--remove-empty", f"--max-count={max_count}"),
        *("--encoding=UTF-8", "--format=%H %ct %P", *heads, "--", pathspec),
    )
    lines = output.decode().splitlines()
    rows = [line.split(" ") for line in map(str.rstrip, lines[1::2])]  # after each "commit ID"
    diffs = defaultdict(list)  # one for each parent
    for entry in read_log(repository, [row[0] for row in rows], "-m", pathspec):
        diffs[entry.id].append(entry)
    return [
        FileCommit(
            entry=diffs[commit][0],
            commit_time=int(time or 0),
            parent_blobs={
                parent: diff.changes[0].old_blob if diff.changes[0].was_file else None
                for parent, diff in zip(parents, diffs[commit], strict=False)
            },
        )
        for commit, time, *parents in rows
        if diffs[commit]
    ]


def get_commit_time(repository: Repository, commit: str) -> int:
    return int(repository.run_for_words("rev-list", "-1", "--timestamp", commit, "--")[0])
