"""Run git read-only, with hooks, fsmonitor and network access disabled."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Self

from creak.util.errors import CreakError
from creak.util.paths import GIT_ENTRY, AncestorFinder

JAVA_PATHSPEC = ":(top)*.java"
REGULAR_MODE_PREFIX = "100"
SUBMODULE_MODE = "160000"
_SYMLINK_MODE = "120000"

_SAFE_ENVIRONMENT = {
    # A partial clone fetches missing objects. Older git versions honor only the second variable.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    # Without replacements and grafts, a commit id determines its whole history.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "LC_ALL": "C",
}
_SAFE_CONFIG = {"core.fsmonitor": "", "core.hooksPath": os.devnull, "log.showSignature": "false"}
# Git sets some of these for hooks. They would redirect every command to the hook's repository.
_IGNORED_VARIABLES = {
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"),
    *(f"GIT_{mode}_PATHSPECS" for mode in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
}


class GitError(CreakError):
    """Git could not be started, or a command failed."""


class GitTimeoutError(GitError):
    """The repository's `deadline` has passed."""


@dataclass(frozen=True, slots=True)
class Repository:
    """The root directory of a working tree, or a bare repository."""

    root: Path
    deadline: float | None = field(default=None, compare=False)  # in `time.monotonic` seconds

    @classmethod
    def find(cls, directory: Path) -> Self | None:
        """Return the working tree that contains the absolute path `directory`."""
        root = AncestorFinder(GIT_ENTRY)(directory)
        return cls(root) if root else None

    def run(
        self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None
    ) -> bytes:
        """Return stdout. Pass plumbing commands only: porcelain runs filters and diff drivers."""
        with self._start_process(arguments, environment or {}, stderr=PIPE) as process:
            timeout = None if self.deadline is None else self.deadline - time.monotonic()
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            except TimeoutExpired as error:
                raise GitTimeoutError(f"git {arguments[0]} timed out") from error
        if process.returncode:
            lines = stderr.decode(errors="replace").splitlines()
            fatal = (line.removeprefix("fatal: ") for line in lines if line.startswith("fatal: "))
            cause = next(fatal, lines[-1] if lines else f"exit status {process.returncode}")
            raise GitError(f"git {arguments[0]} failed: {cause}")
        return stdout

    def check_deadline(self) -> None:
        if self.deadline is not None and time.monotonic() >= self.deadline:
            raise GitTimeoutError("reading the repository timed out")

    def run_for_words(self, *arguments: str) -> list[str]:
        return self.run(*arguments).decode().split()

    def get_git_directory(self) -> Path:
        """Return the absolute path of the git directory; a linked worktree has its own."""
        return Path(os.fsdecode(self.run("rev-parse", "--absolute-git-dir").removesuffix(b"\n")))

    def resolve_commit(self, revision: str) -> str | None:
        """Return the id of the commit that `revision` names, if there is one."""
        return None if "\n" in revision else self.resolve_objects([f"{revision}^{{commit}}"])[0]

    def resolve_objects(self, names: Iterable[str]) -> list[str | None]:
        """Return the object id for each of `names`, or None if it does not resolve."""
        output = self.run("cat-file", "--batch-check=%(objectname)", stdin=_encode_lines(names))
        # An unresolved name is followed by a word such as "missing".
        return [None if b" " in line else line.decode() for line in output.split(b"\n")[:-1]]

    def list_parents(self, *revisions: str) -> dict[str, list[str]]:
        """Return the parents of each commit that `git rev-list` selects for `revisions`."""
        lines = self.run("rev-list", "--parents", *revisions, "--").decode().splitlines()
        return {commit: parents for commit, *parents in map(str.split, lines)}

    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository").strip() == b"true"

    def get_partial_clone_filters(self) -> list[str]:
        """Return a partial clone's object filters ("" if unknown), or none for a full clone."""
        filters = set()
        for entry in self.run("config", "--list", "-z").decode(errors="replace").split("\0"):
            key, _, value = entry.partition("\n")
            if key.endswith(".partialclonefilter"):
                filters.add(value)
            elif key == "extensions.partialclone" or key.endswith(".promisor"):
                filters.add("")
        return sorted(filters)

    def list_java_files(self, commit: str, *, include_symlinks: bool = False) -> dict[str, str]:
        """Return the blob id of each Java file in `commit`, by path."""
        modes = (REGULAR_MODE_PREFIX, _SYMLINK_MODE) if include_symlinks else (REGULAR_MODE_PREFIX,)
        blobs = self.list_tree("-r", commit, modes=modes)
        return {path: blob for path, blob in blobs.items() if path.endswith(".java")}

    def list_tree(self, *arguments: str, modes: tuple[str, ...] = ("",)) -> dict[str, str]:
        """Return the object ids by path of `git ls-tree` entries with a mode prefix in `modes`."""
        output = os.fsdecode(self.run("ls-tree", "-z", "--full-tree", *arguments))
        entries = (entry.split("\t", 1) for entry in output.split("\0")[:-1])
        return {path: header.split()[2] for header, path in entries if header.startswith(modes)}

    def read_blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """Return the contents of blobs named by id or as `commit:path`; None if missing."""
        if not names:
            return []
        output = self.run("cat-file", "--batch=%(objectsize)", stdin=_encode_lines(names))
        blobs: list[bytes | None] = []
        position = 0
        for _ in names:
            start = output.index(b"\n", position) + 1
            header = output[position : start - 1]
            if header.isdigit():
                blobs.append(output[start : start + int(header)])
                position = start + int(header) + 1
            else:
                blobs.append(None)
                position = start
        return blobs

    @contextmanager
    def open_blob_reader(self) -> Iterator[Callable[[str], bytes]]:
        """Yield a function that reads a blob by id from one git process, or raises `GitError`."""

        def read_blob(blob_id: str) -> bytes:
            assert process.stdin and process.stdout
            with suppress(OSError):  # git has exited, so the header is empty
                os.write(process.stdin.fileno(), _encode_lines([blob_id]))
            header = process.stdout.readline().strip()
            if not header.isdigit():
                raise GitError(f"git cat-file failed: blob {blob_id} is missing")
            return process.stdout.read(int(header) + 1)[:-1]

        arguments = "cat-file", "--batch=%(objectsize)"
        with self._start_process(arguments, {}, stderr=DEVNULL) as process:
            yield read_blob

    @contextmanager
    def _start_process(
        self, arguments: Sequence[str], overrides: Mapping[str, str], stderr: int
    ) -> Iterator[Popen[bytes]]:
        config = [part for item in _SAFE_CONFIG.items() for part in ("-c", "=".join(item))]
        if not os.path.lexists(self.root / GIT_ENTRY):
            config.append("--git-dir=.")  # required under safe.bareRepository=explicit
        command = ["git", "-C", str(self.root), "--no-pager", *config, *arguments]
        inherited = {name: os.environ[name] for name in os.environ.keys() - _IGNORED_VARIABLES}
        environment = {**inherited, **overrides, **_SAFE_ENVIRONMENT}
        try:
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=stderr, env=environment)
        except OSError as error:
            raise GitError(f"git could not be started ({error.strerror})") from error
        with process:
            try:
                yield process
            finally:
                process.kill()  # if it still runs; a forked worker may hold its stdin open


def _encode_lines(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\n" for name in names)
