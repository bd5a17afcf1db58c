"""Fetch label tables and sources with git. Each step is atomic, so a second run resumes."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass

from creak.api import GIT_ENTRY, CreakError, Repository, write_atomically
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.registry import DATASETS
from creak_training.datasets.releases import Release
from creak_training.datasets.tables import Origin, SourceTable
from creak_training.util.blobs import read_blobs
from creak_training.util.staging import stage_directory

GITHUB = "https://github.com"


@dataclass(frozen=True)
class Downloader:
    """Fetches whatever is missing in `data` from `server_url`/OWNER/NAME."""

    data: DataDirectory
    server_url: str
    report_progress: Callable[[str], None]

    def download_release(self, release: Release) -> None:
        dataset = DATASETS[release.dataset]
        for table in dataset.list_tables(release):
            self._download_table(table)
        origin = Origin(release.repository, release.commit)
        self._fetch_commit(origin, with_history=dataset.NEEDS_HISTORY)

    def download_history(self, origin: Origin) -> None:
        self._fetch_commit(origin, with_history=True)

    def _download_table(self, table: SourceTable) -> None:
        if (target := self.data.get_table_path(table.name)).exists():
            return
        repository = self._fetch_commit(table.origin, with_history=False)
        [(_, contents)] = read_blobs(repository, [f"{table.origin.commit}:{table.path}"])
        if table.rows:
            header, *rows = contents.splitlines(keepends=True)
            contents = b"".join([header, *rows[slice(*map(int, table.rows.split(":")))]])
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, contents)

    def _fetch_commit(self, origin: Origin, *, with_history: bool) -> Repository:
        repository = Repository(self.data.get_repository_path(origin.repository))
        if not repository.root.exists():
            with stage_directory(repository.root) as staged:
                Repository(staged).run("init", "--quiet", "--bare", "--object-format=sha1")
        elif not any((repository.root / name).exists() for name in (GIT_ENTRY, "objects")):
            raise CreakError(f"{repository.root} is not a git repository: move or delete it")
        is_shallow = repository.is_shallow()
        if repository.resolve_commit(origin.commit) and not (with_history and is_shallow):
            return repository
        url = f"{self.server_url.rstrip('/')}/{origin.repository}"
        self.report_progress(f"Fetching {origin.commit[:10]} from {url}")
        depth = ["--depth=1"] if not with_history else ["--unshallow"] if is_shallow else []
        git_directory = GIT_ENTRY if (repository.root / GIT_ENTRY).exists() else "."
        command = ["git", "-C", str(repository.root), f"--git-dir={git_directory}"]
        # A pack is written atomically, so a commit that resolves also has its blobs.
        command += ["-c", "fetch.unpackLimit=1", "fetch", "--quiet", "--no-tags", *depth, "--", url]
        command.append(f"{origin.commit}:refs/creak/{origin.commit}")
        process = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if process.returncode:
            cause = process.stderr.strip().partition("\n")[0].removeprefix("fatal: ")
            raise CreakError(f"{url} could not be fetched: {cause}")
        return repository
