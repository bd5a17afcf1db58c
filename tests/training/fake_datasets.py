"""Fake public datasets: git repositories of generated Java, and their label tables."""

import io
import random

import pandas as pd

from creak_training.datasets import jira, mlcq, promise, releases, ubd
from creak_training.datasets.tables import Origin
from tests.gitrepo import GitRepo

JIRA_PROJECTS = ("alpha", "beta", "gamma")
TEST_DIRECTORIES = ("test", "test-framework", "testcases")
FILE_COUNT = 24
SAMPLE_COUNT = 160
_COLUMNS = ["dataset", "project", "release", "repository", "tag", "commit", "ubd_rows"]


def build_class(name, size, package="shop"):
    """Return a class with `work` on lines 4 to `size` + 6, an accessor and a nested class."""
    statements = "".join(
        f"        if (a > {index}) total += other.step{name}(a);\n" for index in range(size)
    )
    return (
        f"package {package};\nclass {name} {{\n    int total;\n"
        f"    int work(int a, Other other) {{\n{statements}        return total;\n    }}\n"
        "    int getTotal() { return total; }\n    static class Inner { int value; }\n}\n"
    )


def _create_project(server, name):
    """Create a repository in which large and changed files tend to be defective."""
    rng = random.Random(name)
    sizes = {f"{name.title()}{index}": rng.randrange(1, 30) for index in range(FILE_COUNT)}
    repo = GitRepo(server / "acme" / name)
    files = {
        f"src/shop/{class_name}.java": build_class(class_name, size)
        for class_name, size in sizes.items()
    }
    files |= {
        f"src/{directory}/Check.java": build_class("Check", 1) for directory in TEST_DIRECTORIES
    }
    repo.commit(files | {"src/package-info.java": ""})
    for _ in range(3):
        changed = {class_name: sizes[class_name] + 1 for class_name in rng.sample(sorted(sizes), 5)}
        sizes |= changed
        files = {
            f"src/shop/{class_name}.java": build_class(class_name, size)
            for class_name, size in changed.items()
        }
        release = repo.commit(files, "Fix a crash", days=20)
    repo.commit(
        {f"src/shop/{class_name}.java": build_class(class_name, 1) for class_name in sizes},
        "Fix after release",
    )
    return (
        release,
        sizes,
        {class_name: size + rng.gauss(0, 5) > 20 for class_name, size in sizes.items()},
    )


def _build_jira_tables(name, defective):
    files = [(f"src/shop/{class_name}.java", bug) for class_name, bug in defective.items()]
    lines = [(path, line, "") for path, bug in files if bug for line in (3, 5)]
    files += [(f"src/{stem}.java", False) for stem in ("Gone", "package-info")]
    files += [(f"src/{directory}/Check.java", False) for directory in TEST_DIRECTORIES]
    return {
        f"inst/extdata/jira/{name}.csv": pd.DataFrame(files, columns=["File", "RealBug"])
        .assign(HeuBug=True)
        .to_csv(index=False),
        f"Dataset/Line-level/{name}_defective_lines_dataset.csv": pd.DataFrame(
            lines, columns=["File", "Line_number", "SRC"]
        ).to_csv(index=False),
    }


def _build_promise_table(version, defective):
    rows = [(f"shop.{class_name}", bug) for class_name, bug in defective.items()][1:]
    rows += [(f"{rows[0][0]}$Inner", False), ("shop.Gone", False), rows[0]]
    return "name,version,name,bug\n" + "".join(
        f"x,{version},{name},{bug:d}\n" for name, bug in rows
    )


def _create_mlcq(server):
    rng, files, reviews = random.Random(0), {}, []
    for sample in range(SAMPLE_COUNT):
        size, is_class = rng.randrange(1, 30), sample % 2
        files[f"data/code/{sample}.java"] = build_class(f"Sample{sample}", size)
        span = (2, size + 9) if is_class else (4, size + 6)
        reviews += [
            {"sample_id": sample, "reviewer_id": reviewer, "smell": smell}
            | {"severity": "major" if size + rng.gauss(0, 4) > 20 else "none"}
            | {"type": "class" if is_class else "function", "code_name": "", "path": ""}
            | {"repository": f"r{sample % 15}", "start_line": span[0], "end_line": span[1]}
            for smell in (("blob", "data class") if is_class else ("long method", "feature envy"))
            for reviewer in range(3)
        ]
    del files["data/code/0.java"]
    files["data/code/1.java"] = "\n" + files["data/code/1.java"]
    workbook = io.BytesIO()
    pd.DataFrame(reviews).to_excel(workbook, index=False)
    return GitRepo(server / "acme" / "samples").commit(files), workbook.getvalue()


def build_datasets(server, patch):
    """Create the repositories under `server`, and patch the dataset origins to point at them."""
    source_rows, files = [], {}
    for name in JIRA_PROJECTS:
        commit, _, defective = _create_project(server, name)
        source_rows.append(("jira", name, "1", f"acme/{name}", "", commit, ""))
        files |= _build_jira_tables(f"{name}-1", defective)
    commit, sizes, defective = _create_project(server, "delta")
    for version in "123":
        rows = f"1:{FILE_COUNT + 1}" if version == "1" else ""
        source_rows.append(("promise", "delta", version, "acme/delta", "", commit, rows))
        files[f"inst/extdata/terapromise/ck/delta-{version}.csv"] = _build_promise_table(
            version, defective
        )
    # Chunk attention needs one PROMISE project for training and another for validation.
    validation_commit, _, defective = _create_project(server, "epsilon")
    source_rows.append(("promise", "epsilon", "1", "acme/epsilon", "", validation_commit, ""))
    files["inst/extdata/terapromise/ck/epsilon-1.csv"] = _build_promise_table("1", defective)
    files["data/projects/delta/delta-bug.csv"] = (
        "LongName,Path,Line,EndLine,TLLOC,NLM,WMC\nof.another.Release,,1,1,1,1,1\n"
    ) + "".join(
        f"shop.{class_name},,2,9,{size + 8},2,{size + 2}\n" for class_name, size in sizes.items()
    )
    commit, files[mlcq.REVIEWS_FILE] = _create_mlcq(server)
    source_rows.append(("mlcq", "all", "", "acme/samples", "", commit, ""))

    origin = Origin("acme/tables", GitRepo(server / "acme" / "tables").commit(files))
    for dataset in (jira, mlcq, promise, ubd):
        patch.setattr(dataset, "ORIGIN", origin)
    patch.setattr(jira, "LINES_ORIGIN", origin)
    pd.DataFrame(source_rows, columns=_COLUMNS).to_csv(server / "sources.csv", index=False)
    patch.setattr(releases, "files", lambda _package: server)
    releases.get_releases.cache_clear()
