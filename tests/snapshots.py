"""Snapshots as plain text files."""

from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode


class TextFileExtension(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"
