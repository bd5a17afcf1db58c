from creak.git.repository import Repository
from creak.history.features import HistoryFeatureExtractor
from creak.history.timeline import Timeline


def build_source(name, version=0):
    fields = "".join(f"    int {name.lower()}{number};\n" for number in range(20))
    return f"class {name} {{\n{fields}    int version = {version};\n}}\n"


def read_history(repo, path, commit="HEAD"):
    repository = Repository(repo.path)
    timeline = Timeline.read(repository, repository.resolve_commit(commit))
    return HistoryFeatureExtractor(timeline).get_history(path)
