"""A release's Java files, read from git without a checkout."""

from creak.api import CreakError, Repository
from creak_training.datasets.directory import DataDirectory, require_path
from creak_training.datasets.releases import Release
from creak_training.util.blobs import read_blobs


def open_repository(data: DataDirectory, release: Release) -> Repository:
    """Return the clone that contains `release.commit`."""
    repository = Repository(require_path(data.get_repository_path(release.repository)))
    if not repository.resolve_commit(release.commit):
        raise CreakError(f"{repository.root} lacks {release.name}: run `creak-train data` first")
    return repository


def list_java_blobs(data: DataDirectory, release: Release) -> dict[str, str]:
    """Map each Java path in `release` to its blob id."""
    repository = open_repository(data, release)
    blobs = repository.list_java_files(release.commit)
    # A partial clone with a size filter omits large blobs; those files are treated as absent.
    present = set(repository.resolve_objects(blobs.values()))
    return {path: blob for path, blob in blobs.items() if blob in present}


def read_java_files(data: DataDirectory, release: Release) -> dict[str, bytes]:
    """Map each Java path in `release` to its contents."""
    blobs = list_java_blobs(data, release)
    contents = dict(read_blobs(open_repository(data, release), set(blobs.values())))
    return {path: contents[blob] for path, blob in blobs.items()}
