"""Converts URIs to paths, independent of how the client encodes them."""

from pathlib import Path

from pygls.uris import to_fs_path

DocumentKey = Path | str


def uri_to_path(uri: str) -> Path | None:
    """Return None for a URI that is not a file, such as an untitled document."""
    path = to_fs_path(uri)
    return Path(path) if path else None


def get_document_key(uri: str) -> DocumentKey:
    """Return one key for equivalent URIs, such as `file:///C:/A` and `file:///c%3A/A`."""
    return uri_to_path(uri) or uri


def is_within(path: Path, roots: set[Path]) -> bool:
    return not roots.isdisjoint((path, *path.parents))
