"""A study's output: `report.md`, `results.json`, CSV files and figures."""

import json
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from creak.api import escape_csv_formula, escape_markdown, open_atomically, write_atomically
from creak_training.util.markdown import format_markdown_table

_LIBRARIES = ("creak", "numpy", "scipy", "scikit-learn", "onnxruntime", "torch", "transformers")


class Report:
    """Accumulates a study's results in memory until `write_files` is called."""

    def __init__(self, title: str, settings: Mapping[str, object]) -> None:
        self.settings = settings
        self.blocks = [f"# {title}"]
        self.tables: dict[str, pd.DataFrame] = {}
        self.csv_tables: dict[str, pd.DataFrame] = {}
        self.figures: dict[str, Figure] = {}

    def add_heading(self, text: str, level: int = 2) -> None:
        self.blocks.append(f"{'#' * level} {text}")

    def add_paragraph(self, markdown: str) -> None:
        self.blocks.append(markdown)

    def add_table(self, name: str, caption: str, table: pd.DataFrame, digits: int = 3) -> None:
        """Render `table` in the report, and store it unrounded under `name` in the JSON."""
        if table.empty:
            return
        self.tables[name] = table
        self.blocks += [caption, format_data_frame(table, digits)]

    def add_csv_table(self, name: str, table: pd.DataFrame) -> None:
        """Store `table` as `name.csv`, without rendering it."""
        self.csv_tables[name] = table

    def add_figure(self, name: str, caption: str, figure: Figure) -> None:
        self.figures[name] = figure
        self.blocks.append(f"![{caption}](figures/{name}.png)")

    def write_files(self, directory: Path) -> Path:
        """Write every output to `directory`, and return the path of `report.md`."""
        (directory / "figures").mkdir(parents=True, exist_ok=True)
        for name, figure in self.figures.items():
            with open_atomically(directory / "figures" / f"{name}.png") as file:
                figure.savefig(file, format="png", dpi=110)
        for name, table in self.csv_tables.items():
            path = directory / f"{name}.csv"
            path.parent.mkdir(parents=True, exist_ok=True)
            with open_atomically(path) as file:
                table.astype(object).map(_escape_csv_cell).to_csv(file, index=False)
        results = {
            "settings": self.settings,
            "versions": {library: version(library) for library in _LIBRARIES},
            "tables": {name: _convert_to_records(table) for name, table in self.tables.items()},
        }
        write_atomically(directory / "results.json", f"{json.dumps(results, indent=1)}\n".encode())
        report_path = directory / "report.md"
        write_atomically(report_path, ("\n\n".join(self.blocks) + "\n").encode())
        return report_path


def format_data_frame(table: pd.DataFrame, digits: int = 3) -> str:
    """Return a Markdown table with rounded, right-aligned numbers and no empty columns."""
    table = table.dropna(axis="columns", how="all")
    numeric_flags = [pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes]
    columns = [_format_column(table[name], digits) for name in table]
    delimiters = ["---:" if is_number else "---" for is_number in numeric_flags]
    rows = list(zip(*columns, strict=True))
    return format_markdown_table([escape_markdown(str(name)) for name in table], rows, delimiters)


def sanitize_file_name(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name).strip("-.")


def _format_column(column: pd.Series, digits: int) -> list[str]:
    if not pd.api.types.is_numeric_dtype(column):
        return ["" if pd.isna(value) else escape_markdown(str(value)) for value in column]
    present_values = column.dropna()
    if (present_values % 1 == 0).all() and (
        pd.api.types.is_integer_dtype(column) or present_values.max() > 1
    ):
        digits = 0
    return ["" if pd.isna(value) else _format_number(value, digits) for value in column]


def _format_number(value: float, digits: int) -> str:
    return f"{value:.0e}" if 0 < value < 10**-digits / 2 else f"{value:z,.{digits}f}"


def _escape_csv_cell(value: object) -> object:
    return escape_csv_formula(value) if isinstance(value, str) else value


def _convert_to_records(table: pd.DataFrame) -> list[dict[str, object]]:
    # `to_json` would round a p-value of 1e-188 to 0.
    finite = table.replace([float("inf"), float("-inf")], float("nan"))
    return list(finite.astype(object).where(finite.notna(), None).to_dict("records"))
