import random
import shutil

import pytest

from creak.core.file_history import FileHistory, HistoryUnavailable
from creak.git.repository import Repository
from creak.history.cache import TimelineCache
from creak.history.features import FEATURES
from creak.history.log import MAX_EDITED_FILES, read_commits
from creak.history.provider import MIN_COMMITS, HistoryProvider
from creak.history.timeline import Timeline
from tests.analysis.history.helpers import build_source, read_history
from tests.gitrepo import DAY, START, GitRepo


@pytest.fixture(scope="module")
def template_repo(tmp_path_factory):
    repo = GitRepo(tmp_path_factory.mktemp("mature_repo"))
    repo.commit({"src/Stable.java": build_source("Stable"), "Old.java": build_source("Busy")})
    repo.commit({"Old.java": None, "src/Büsy one.java": build_source("Busy", -1)})
    for version in range(MIN_COMMITS):
        repo.commit({"src/Büsy one.java": build_source("Busy", version)}, "Fix a crash")
    return repo


@pytest.fixture
def mature_repo(template_repo, tmp_path):
    shutil.copytree(template_repo.path, tmp_path / "repo")
    repo = GitRepo(tmp_path / "repo", create=False)
    repo.day = template_repo.day
    return repo


def test_reasons_report_change_fix_and_author_counts(repo):
    repo.commit({"A.java": build_source("A")})
    repo.commit({"A.java": build_source("A", 1)}, "Fix the total")
    repo.commit({"A.java": build_source("A", 2)}, "Fix a leak", days=400, author="Bo Reed")
    repo.commit({"A.java": build_source("A", 3)}, "Fix a typo", author="BO REED")
    history = read_history(repo, "A.java")
    assert list(history.features) == list(FEATURES)
    assert history.format_reason("changes") == (
        "changed twice in the year to 2021-10-21 (most recently on 2021-10-21)"
    )
    assert history.format_reason("fixes") == "fixed once in the year to 2021-10-21"
    assert history.format_reason("authors") == "changed by 1 author in the year to 2021-10-21"


def test_reasons_report_age_and_idle_days(repo):
    repo.commit({"Idle.java": build_source("Idle")})
    repo.commit({"Idle.java": build_source("Idle", 1)})
    repo.commit({"Young.java": build_source("Young")}, days=400)
    repo.commit({"New.java": build_source("New")}, days=12)
    idle, young, new = (read_history(repo, f"{name}.java") for name in ("Idle", "Young", "New"))
    assert idle.format_reason("changes") == "last changed 412 days before 2021-11-01"
    assert young.format_reason("age") == "added 12 days before 2021-11-01"
    assert new.format_reason("age") == "added on 2021-11-01"


def test_commit_weight_depends_on_age_size_and_issue_reference(repo):
    repo.commit({f"{name}.java": build_source(name) for name in "ABCDEFG"})
    repo.commit({"A.java": build_source("A", 1)}, "SHOP-12 Round the total")
    repo.commit({f"{name}.java": build_source(name, 1) for name in "BCDE"}, "Round (#12)", days=180)
    repo.commit({"F.java": build_source("F", 1)}, "Round", days=0)
    weights = [read_history(repo, f"{name}.java").features["issue_commits"] for name in "ABFG"]
    assert [weight / weights[0] for weight in weights] == pytest.approx([1, 1, 0.2, 0], abs=1e-3)


def test_issue_weights_are_normalized_per_repository(tmp_path):
    histories = []
    for subject in ("Round", "SHOP-1 Round"):
        repo = GitRepo(tmp_path / subject)
        for version in range(3):
            repo.commit({"A.java": build_source("A", version)}, subject)
        histories.append(read_history(repo, "A.java"))
    assert histories[0] == histories[1]


def test_ignores_later_commits_in_a_bare_clone(repo, tmp_path):
    repo.commit({"A.java": build_source("A")})
    release = repo.commit({"A.java": build_source("A", 1)})
    expected = read_history(repo, "A.java")
    repo.commit({"A.java": build_source("A", 2)}, "Fix it")
    assert read_history(repo.clone(tmp_path / "bare", "--bare"), "A.java", release) == expected


def test_bulk_rename_and_non_java_commits_do_not_change_history(repo):
    names = [f"C{number}" for number in range(MAX_EDITED_FILES + 1)]
    repo.commit({f"{name}.java": build_source(name) for name in names})
    repo.commit({"C0.java": build_source("C0", 1)}, "Fix it")
    expected = read_history(repo, "C0.java")
    repo.commit({f"{name}.java": build_source(name, 2) for name in names}, "Fix all", days=300)
    repo.commit({"C0.java": None, "Moved.java": build_source("C0", 2)}, days=300)
    repo.commit({"README": "text"}, "Fix it", days=300)
    assert read_history(repo, "Moved.java") == expected


def test_follows_a_rename_also_for_a_branch_that_used_the_old_name(repo):
    repo.commit({"A.java": build_source("A")})
    repo.git("switch", "-c", "side")
    repo.commit({"A.java": build_source("A", 1)}, "Fix it")
    repo.git("switch", "main")
    repo.commit({"A.java": None, "B.java": build_source("A").replace("class A", "class B")})
    repo.git("merge", "side")
    assert read_history(repo, "B.java").counts.fixes_last_year == 1
    assert read_history(repo, "A.java") is None


def test_new_file_at_a_renamed_path_has_no_history(repo):
    repo.commit({"A.java": build_source("A")})
    repo.commit({"A.java": build_source("A", 1)}, "Fix it")
    repo.commit({"A.java": None, "B.java": build_source("A", 1)})
    repo.commit({"A.java": build_source("Other")})
    assert read_history(repo, "A.java").counts.fixes_last_year == 0


def test_parses_subjects_and_paths_that_resemble_raw_diff_entries(repo):
    repo.commit({":odd\nname.java": build_source("A")}, ":100644 100644 not a change")
    repo.stage({"B.java": build_source("B")})
    repo.git("commit", "--allow-empty-message", "-m", "")
    repository = Repository(repo.path)
    commits = read_commits(repository, repository.resolve_commit("HEAD"))
    assert [(commit.subject, commit.changes[0].path) for commit in commits] == [
        (":100644 100644 not a change", ":odd\nname.java"),
        ("", "B.java"),
    ]


def test_a_history_read_by_several_processes_keeps_its_order(repo, monkeypatch):
    for version in range(7):
        repo.commit({"A.java": build_source("A", version)}, f"Change {version}")
        repo.commit({"notes.txt": str(version)})
    monkeypatch.setattr("creak.history.log._COMMITS_PER_PROCESS", 1)
    repository = Repository(repo.path)
    commits = read_commits(repository, repository.resolve_commit("HEAD"))
    assert [commit.subject for commit in commits] == [f"Change {number}" for number in range(7)]


def apply_random_change(repo, generator, step, branches):
    path = generator.choice(sorted(repo.path.rglob("*.java")))
    name, text = path.relative_to(repo.path).as_posix(), path.read_text()
    rename = {name: None, f"R{step}.java": text}
    action = generator.choice(["merge"] * 4 + ["commit"] * 7 + ["subtree"])
    if action == "merge":
        repo.git("merge", "-s", "ours", "--no-ff", "--no-commit", generator.choice(branches))
        repo.commit(generator.choice([{}, rename, {f"M{step}.java": build_source(f"M{step}")}]))
    elif action == "subtree":
        library = GitRepo(repo.path.with_name(f"library{step}"))
        for version in range(2):
            library.commit({"First.java": build_source(f"Library{step}", version)})
        repo.import_subtree(library, f"library{step}")
    else:
        files = generator.choice(
            [
                {name: f"{text}// {step}\n"},
                {name: f"{text}class Extra{step} {{}}\n"},
                {f"N{step % 3}.java": build_source(f"N{step % 5}", step)},
                {name: None, f"D{step}.java": build_source(f"D{step}")},
                rename,
                {".mailmap": f"X <{generator.choice('yz')}@example.org>\n"},
                {".git-blame-ignore-revs": repo.git("rev-parse", "HEAD")},
            ]
        )
        author = generator.choice(["X", "Y", "Z", "tidy[bot]"])
        repo.commit(files, days=generator.randint(-9, 20), author=author)


@pytest.mark.parametrize("seed", range(4))
def test_incremental_update_equals_a_fresh_read(repo, tmp_path, seed):
    generator = random.Random(seed)
    cache, repository = TimelineCache(tmp_path / "cache"), Repository(repo.path)
    repo.commit({"First.java": build_source("First")})
    branches = ["main", "left", "right"]
    for branch in branches[1:]:
        repo.git("branch", branch)
    for step in range(30):
        repo.git("switch", generator.choice(branches))
        apply_random_change(repo, generator, step, branches)
        head = repository.resolve_commit("HEAD")
        timeline = Timeline.read(repository, head)
        assert cache.get_timeline(repository, head) == timeline
        assert timeline.head_files.keys() == repository.list_java_files(head).keys()
        assert not timeline.is_degraded


@pytest.mark.parametrize("object_filter", ["blob:none", "blob:limit=1", "tree:0"])
@pytest.mark.parametrize("partial_first", [True, False])
def test_partial_and_full_clones_do_not_share_results(
    mature_repo, tmp_path, object_filter, partial_first
):
    mature_repo.commit({"src/Büsy one.java": None, "Renamed.java": build_source("Busy", 99)})
    partial = mature_repo.clone(tmp_path / "partial", f"--filter={object_filter}")
    for version in range(2):
        results = []
        for clone in (partial, mature_repo) if partial_first else (mature_repo, partial):
            path = clone.path / "Renamed.java"
            results.append(HistoryProvider(tmp_path / "cache").get_history(path))
            assert results[-1] == HistoryProvider().get_history(path)
        assert results[0] != results[1]
        mature_repo.commit({"src/Stable.java": build_source("Stable", version + 1)})
        partial.git("pull", "-q")


def test_blobs_that_a_partial_clone_fetches_later_change_nothing(mature_repo, tmp_path):
    mature_repo.commit({"src/Büsy one.java": None, "Renamed.java": build_source("Busy", 99)})
    clone = mature_repo.clone(tmp_path / "partial", "--filter=blob:none")
    expected = HistoryProvider().get_history(clone.path / "Renamed.java")
    clone.git("log", "-p", "-1")
    assert HistoryProvider().get_history(clone.path / "Renamed.java") == expected


def test_inactive_repository_changes_period_and_digest(mature_repo, monkeypatch):
    path, providers = mature_repo.path / "src/Büsy one.java", []
    for idle_days, period in ((1, "in the last year"), (400, "in the year to 2020-10-15")):
        today = START + (mature_repo.day + idle_days) * DAY
        monkeypatch.setattr("time.time", lambda today=today: today)
        providers.append(HistoryProvider())
        assert providers[-1].get_history(path).format_reason("fixes") == f"fixed 30 times {period}"
    active, dormant = providers
    assert active.get_digest(path) != dormant.get_digest(path)
    assert active.get_history(path).features == dormant.get_history(path).features


def test_only_new_commits_are_read(mature_repo, tmp_path):
    path = mature_repo.path / "src/Stable.java"
    HistoryProvider(tmp_path / "cache").get_history(path)
    old_tree = mature_repo.git("rev-parse", "HEAD~9^{tree}")
    mature_repo.commit({"src/Stable.java": build_source("Stable", 1)}, "Fix it")
    expected = HistoryProvider().get_history(path)
    (mature_repo.path / ".git/objects" / old_tree[:2] / old_tree[2:]).unlink()
    assert isinstance(HistoryProvider().get_history(path), HistoryUnavailable)
    assert HistoryProvider(tmp_path / "cache").get_history(path) == expected


def test_cache_stores_no_identity_and_tolerates_corruption_and_write_errors(mature_repo, tmp_path):
    path = mature_repo.path / "src/Büsy one.java"
    expected = HistoryProvider(tmp_path / "cache").get_history(path)
    assert expected.counts.fixes_last_year == MIN_COMMITS
    (cache_file,) = (tmp_path / "cache/history").iterdir()
    content = cache_file.read_bytes()
    assert b"quill" not in content.lower() and b"example.org" not in content
    for corrupt in (b"", content[:-9], content.replace(b"1,1,", b"0,0,")):
        cache_file.write_bytes(corrupt)
        assert HistoryProvider(tmp_path / "cache").get_history(path) == expected
    assert HistoryProvider(cache_file / "subdirectory").get_history(path) == expected


def test_refresh_reads_a_new_head(mature_repo):
    provider, path = HistoryProvider(), mature_repo.path / "src/Stable.java"
    assert provider.get_history(path).counts.fixes_last_year == 0
    mature_repo.commit({"src/Stable.java": build_source("Stable", 1)}, "Fix it")
    provider.refresh()
    assert provider.get_history(path).counts.fixes_last_year == 1
    assert provider.read_committed(path) == build_source("Stable", 1).encode()


def test_reports_why_history_is_unavailable(mature_repo, tmp_path, monkeypatch):
    def get_reason(directory):
        history = HistoryProvider().get_history(directory / "New.java")
        assert isinstance(history, HistoryUnavailable)
        return history.reason

    young = GitRepo(tmp_path / "young")
    assert "no commits" in get_reason(young.path)
    young.commit({"New.java": build_source("New")})
    assert f"fewer than {MIN_COMMITS}" in get_reason(young.path)
    assert "not in a git repository" in get_reason(tmp_path)
    assert "not committed" in get_reason(mature_repo.path)
    assert "--unshallow" in get_reason(mature_repo.clone(tmp_path / "shallow", "--depth=2").path)
    monkeypatch.setenv("PATH", "")
    assert "git could not be started" in get_reason(mature_repo.path)


def test_a_partial_clone_fetches_nothing(mature_repo, tmp_path):
    clone = mature_repo.clone(tmp_path / "partial", "--filter=blob:none")
    objects = sorted(clone.path.glob(".git/objects/**/*"))
    history = HistoryProvider().get_history(clone.path / "src/Büsy one.java")
    assert history.counts.fixes_last_year == MIN_COMMITS
    assert sorted(clone.path.glob(".git/objects/**/*")) == objects


def test_runs_no_program_from_git_config(mature_repo, tmp_path):
    marker, program = tmp_path / "ran", mature_repo.path / ".git" / "program"
    program.write_text(f"#!/bin/sh\ntouch '{marker}'\n")
    program.chmod(0o755)
    mature_repo.commit(
        {".gitattributes": "*.java diff=own filter=own", "A.java": build_source("A")}
    )
    mature_repo.commit({"A.java": None, "B.java": build_source("A", 1)})
    for key in (
        *("core.fsmonitor", "core.pager", "core.sshCommand", "core.alternateRefsCommand"),
        *("diff.external", "diff.own.command", "diff.own.textconv", "gpg.program"),
        *("filter.own.clean", "filter.own.smudge", "pager.diff-tree", "pager.rev-list"),
    ):
        mature_repo.git("config", key, str(program))
    provider, path = HistoryProvider(tmp_path / "cache"), mature_repo.path / "B.java"
    assert provider.get_history(path).counts.changes_last_year == 1
    assert provider.read_committed(path) == build_source("A", 1).encode()
    assert not marker.exists()
    mature_repo.run("git", "log", "-p")
    assert marker.exists(), "control: porcelain git must run the configured program"


def test_ignores_git_dir_environment_variable(mature_repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(GitRepo(tmp_path / "other").path / ".git"))
    assert isinstance(
        HistoryProvider().get_history(mature_repo.path / "src/Stable.java"), FileHistory
    )
