"""A method's history in hovers."""

import asyncio
import os
import shutil

import pytest

from tests.gitrepo import GitRepo
from tests.server.client import LONG_METHOD_CLASS, TIMEOUT_SECONDS, wait_until

PENDING = "history: still being read"


@pytest.fixture
def repository(tmp_path):
    repository = GitRepo(tmp_path / "project")
    repository.commit({"Sample.java": LONG_METHOD_CLASS.replace("= 0", "= 1")}, "Create")
    subject = "Fix [a](command:b) <img> \x1b https://example.org"
    repository.commit({"Sample.java": LONG_METHOD_CLASS}, subject)
    return repository


async def wait_for_history(buffer, word):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while PENDING in (hover := await buffer.get_hover(word)):
            pass
    return hover


async def test_hover_follows_unsaved_edits_and_new_commits(editor, repository):
    await editor.start(repository.path)
    buffer = await editor.open(repository.path / "Sample.java")
    hover = await wait_for_history(buffer, "compute")
    assert "- history: 1 change since 2019-09-16, including 1 fix\n" in hover
    assert r"(fix): Fix \[a\](command:b) \<img\> \\x1b https\://example.org" in hover
    assert "- history" not in await buffer.get_hover("Sample")

    buffer.replace("int compute", "void fresh() { }\n    int calculate")
    assert "including 1 fix; edited since HEAD" in await wait_for_history(buffer, "calculate")
    assert "history: new, not committed yet" in await wait_for_history(buffer, "fresh")

    commit = repository.commit({"Sample.java": buffer.text}, "Extend")
    assert f"{commit[:10]} (added): Extend" in await wait_for_history(buffer, "fresh")


@pytest.mark.skipif(os.name == "nt", reason="the git wrapper is a shell script")
async def test_slow_git_delays_neither_hover_nor_diagnostics(
    editor, repository, tmp_path, monkeypatch
):
    started, released, wrapper = (tmp_path / name for name in ("started", "released", "git"))
    wrapper.write_text(
        f"#!/bin/sh\ncase \"$*\" in *--remove-empty*) touch '{started}'\n"
        f"until [ -e '{released}' ]; do sleep 0.05; done;; \n"
        "*--timestamp*) sleep 0.6;; esac\n"  # so that even a cached read exceeds the timeout
        f"exec '{shutil.which('git')}' \"$@\"\n"
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    await editor.start(repository.path)
    buffer = await editor.open(repository.path / "Sample.java")
    assert await buffer.get_lenses()
    assert not started.exists()

    hover = await buffer.get_hover("compute")
    assert PENDING in hover and "long-method" in hover
    await wait_until(started.exists)
    buffer.replace("class", "\nclass")
    assert await buffer.wait_for_diagnostics()
    released.touch()
    assert "including 1 fix" in await wait_for_history(buffer, "compute")
