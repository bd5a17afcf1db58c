"""Real git repositories for tests, isolated from the developer's git configuration."""

import os
import subprocess
from pathlib import Path

DAY = 86_400
START = 1_600_000_000


class GitRepo:
    def __init__(self, path: Path, *, create=True):
        self.path = path
        self.day = 0
        if create:
            path.mkdir(parents=True, exist_ok=True)
            self.git("init", "-q", "-b", "main")

    def run(self, *command, author="Ada Quill", **variables):
        date = f"{START + self.day * DAY} +0000"
        environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **variables}
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = author
            environment[f"GIT_{role}_EMAIL"] = f"{author.split()[0].lower()}@example.org"
            environment[f"GIT_{role}_DATE"] = date
        return subprocess.run(
            command, cwd=self.path, env=environment, capture_output=True, encoding="utf-8"
        )

    def git(self, *arguments, **options):
        process = self.run("git", *arguments, **options)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout.strip()

    def write(self, files):
        """Write each file, or delete it where the text is None."""
        for name, text in files.items():
            path = self.path / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode() if isinstance(text, str) else text)

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files, message="Change", *, days=1, **options):
        """Commit `files`, `days` after the previous commit, and return the commit's id."""
        self.day += days
        self.stage(files)
        self.git("commit", "-q", "--allow-empty", "-m", message, **options)
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", *options, self.path.as_uri(), str(path))
        return GitRepo(path, create=False)

    def import_subtree(self, source, prefix):
        """Merge the `main` branch of the repository `source` into the directory `prefix`."""
        self.git("fetch", "-q", str(source.path), "main")
        self.git("merge", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "FETCH_HEAD")
        self.git("read-tree", f"--prefix={prefix}/", "-u", "FETCH_HEAD")
        return self.commit({}, f"Import {prefix}")
