"""The population, read from a copy of the Unified Bug Dataset (the paper's section 3.3)."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

import pandas as pd

from creak.api import CreakError, SourceError, decode_source, parse_file
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import Release
from creak_training.datasets.source_files import read_java_files
from creak_training.studies.defects.population import Population, get_exclusion_reason
from creak_training.studies.input_table import read_input_table
from creak_training.studies.text import extract_span, split_source_lines

_REQUIRED_COLUMNS = ("Name", "LongName", "Path", "Line", "EndLine", "LOC", "bug")
_NON_METRIC_COLUMNS = {
    *("ID", "Type", "Name", "LongName", "Parent", "Component", "Path"),
    *("Line", "Column", "EndLine", "EndColumn", "name", "name.1", "version", "bug", "bugs"),
}
_LINE_COUNTS = {"LOC", "LLOC", "TLOC", "TLLOC", "CLOC", "DLOC", "TCLOC", "loc"}


def read_ubd_population(
    directory: Path, data: DataDirectory, releases: Sequence[Release]
) -> Population:
    """Load each release that has a table in `directory`. Missing sources are the pinned ones."""
    root = next(directory.glob("**/PROMISE"), directory)
    table_directory = root / "csv-class" if (root / "csv-class").is_dir() else root
    tables, exclusions, pinned_count = [], Counter[str](), 0
    for release in releases:
        if path := _find_release_path(release, list(table_directory.glob("*.csv"))):
            files = _read_sources(_find_release_path(release, list(root.glob("src/*"))))
            pinned_count += not files
            table = _read_table(path)
            table = _map_rows(table, files or read_java_files(data, release), exclusions)
            tables.append(table.assign(release=release.name, project=release.project))
    if not tables:
        raise CreakError(f"{table_directory} has no release table, such as {releases[0].name}.csv")
    rows = pd.concat(tables, ignore_index=True)
    classes = rows[["release", "project", "source"]].assign(
        symbol=rows["LongName"], path=rows["Path"], defective=rows["bug"] > 0
    )
    metrics = rows.drop(columns=[*_NON_METRIC_COLUMNS, *classes], errors="ignore")
    metrics = metrics.apply(pd.to_numeric, errors="coerce").dropna(axis="columns", how="all")
    # OpenStaticAnalyzer's metric names are uppercase; PROMISE's are lowercase.
    promise_names = [name for name in metrics if name.islower()]
    label_columns = metrics[promise_names] if promise_names else rows[["bug"]]
    return Population(
        classes=classes.assign(labelled=label_columns.notna().any(axis="columns")),
        metrics=metrics.astype(float),
        loc="LOC",
        line_counts=tuple(name for name in metrics if name in _LINE_COUNTS),
        promise_metrics=tuple(promise_names),
        exclusions=exclusions,
        origin=f"The classes, metrics and labels come from {len(tables)} tables of the Unified "
        f"Bug Dataset (Ferenc et al.). {pinned_count} of them had no sources there, and use the "
        "pinned ones.",
    )


def _find_release_path(release: Release, paths: Sequence[Path]) -> Path | None:
    pattern = re.compile(rf"{release.project}\D*{re.escape(release.version)}(?!\d)", re.IGNORECASE)
    matches = sorted(path for path in paths if pattern.search(path.name))
    if len(matches) > 1 and not matches[0].is_dir():  # an archive may be next to its contents
        raise CreakError(f"both {matches[0]} and {matches[1].name} match release {release.name}")
    return matches[0] if matches else None


def _read_table(path: Path) -> pd.DataFrame:
    table = read_input_table(path, _REQUIRED_COLUMNS, encoding_errors="replace")
    for column in ("Line", "EndLine", "LOC", "bug"):
        if not pd.api.types.is_numeric_dtype(table[column]):
            raise CreakError(f"{path}: column {column!r} must be numeric")
    return table


def _read_sources(location: Path | None) -> dict[str, bytes]:
    if location is None:
        return {}
    if location.is_dir():
        paths = filter(Path.is_file, location.rglob("*.java"))
        return {path.relative_to(location).as_posix(): path.read_bytes() for path in paths}
    try:
        with ZipFile(location) as archive:
            names = (name for name in archive.namelist() if name.endswith(".java"))
            return {name: archive.read(name) for name in names}
    except BadZipFile as error:
        raise CreakError(f"{location} is not a ZIP archive: extract it first") from error


def _map_rows(
    table: pd.DataFrame, files: Mapping[str, bytes], exclusions: Counter[str]
) -> pd.DataFrame:
    """Return the rows whose span contains the named declaration, with a `source` column."""
    paths_by_name = defaultdict(list)
    for path in sorted(files):
        paths_by_name[PurePosixPath(path).name].append(path)
    sources = {}
    for row_path, rows in table.groupby(table["Path"].fillna("").str.replace("\\", "/")):
        if reason := get_exclusion_reason(row_path):
            exclusions[reason] += len(rows)
            continue
        if not (candidates := paths_by_name[PurePosixPath(row_path).name]):
            exclusions["no source file"] += len(rows)
            continue
        # The table's source root differs from that of `files`.
        path = max(candidates, key=lambda path: (_count_common_suffix(path, row_path), -len(path)))
        try:
            text = decode_source(files[path])
            units = [unit for unit in parse_file(text).units if unit.kind == "class"]
        except SourceError:
            exclusions["cannot be parsed"] += len(rows)
            continue
        lines = split_source_lines(text)
        for row in rows.itertuples():
            name = re.sub(r".*\$\d*|<.*", "", str(row.Name))
            in_span = (unit for unit in units if row.Line <= unit.name_span.line <= row.EndLine)
            unit = next((unit for unit in in_span if unit.name == name), None)
            if unit is None:
                exclusions["anonymous, or not declared in its span"] += 1
            elif reason := get_exclusion_reason(row_path, unit):
                exclusions[reason] += 1
            else:
                sources[row.Index] = extract_span(lines, unit.span)
    return table.assign(source=pd.Series(sources, dtype=str)).dropna(subset="source")


def _count_common_suffix(first: str, second: str) -> int:
    """Return the number of trailing path components that are equal."""
    pairs = zip(reversed(first.split("/")), reversed(second.split("/")), strict=False)
    return [*(left == right for left, right in pairs), False].index(False)
