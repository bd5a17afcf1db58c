"""A fixture repository whose fixes concentrate in a known set of classes."""

import random

from tests.gitrepo import GitRepo

FILE_COUNT, DEFECT_PRONE_COUNT, FIX_COUNT = 48, 14, 80


def build_source(index, revision):
    """Defect-prone classes are short and have null checks, so size alone ranks them last.

    A revision changes only the method `step0`.
    """
    guard = "if (next == null) { return 0; } " if index < DEFECT_PRONE_COUNT else ""
    methods = "".join(
        f"    int step{step}(Object next) {{\n        {guard}return {step or revision};\n    }}\n"
        for step in range(2 + index % 3 if index < DEFECT_PRONE_COUNT else 3 + index % 7)
    )
    return f"package shop;\nclass Part{index} {{\n{methods}}}\n"


def get_class_path(index):
    return f"src/main/java/shop/Part{index}.java"


def build_shop(directory, last_fixed_indices=range(DEFECT_PRONE_COUNT)):
    """Commit 80 fixes over two years. The last 20 label the test period."""
    repo, rng = GitRepo(directory), random.Random(0)
    repo.commit(
        {get_class_path(index): build_source(index, 0) for index in range(FILE_COUNT)}, "Import"
    )
    for fix_number in range(1, FIX_COUNT + 1):
        if fix_number % 4 == 1:
            extended = rng.sample(range(DEFECT_PRONE_COUNT, FILE_COUNT), 3)
            repo.commit(
                {get_class_path(index): build_source(index, -fix_number) for index in extended},
                "Extend the shop",
            )
        fixed_indices = rng.sample(
            last_fixed_indices if fix_number > FIX_COUNT - 20 else range(DEFECT_PRONE_COUNT), 2
        )
        message = f"Fix a crash\n\nCloses SHOP-{fix_number}"
        repo.commit(
            {get_class_path(index): build_source(index, fix_number) for index in fixed_indices},
            message,
            days=8,
        )
    return repo
