"""Crowdsmelling's TRUE votes, joined to their source code."""

import re

import pandas as pd

from creak.api import decode_source, parse_file
from creak_training.datasets.crowdsmelling import CROWDSMELLING_SMELLS, read_smell_votes
from creak_training.datasets.directory import DataDirectory
from creak_training.datasets.releases import get_releases
from creak_training.datasets.source_files import read_java_files
from creak_training.studies.text import extract_span, mask_indented, split_source_lines


def format_symbol(package: str, owner: str, signature: str = "") -> str:
    """Return the symbol text for a vote. The signature format differs between years."""
    symbol = f"{package}.{owner.removeprefix(f'{package}.')}"
    match = re.search(r"(\w+)\((.*?)\)", signature)
    if match is None:
        return f"{symbol}#{signature}" if signature else symbol
    types = [partition.split()[0] for partition in match[2].split(",") if partition.strip()]
    return _simplify_types(f"{symbol}#{match[1]}({','.join(types).replace('#RAW', '')})")


def _simplify_types(symbol: str) -> str:
    return re.sub(r"(?<=[(,])(?:\w+\.)+", "", symbol)


def load_true_votes(data: DataDirectory) -> pd.DataFrame:
    """Return `smell`, `project`, `symbol` and `code` per vote; `code` is NaN if unmatched."""
    tables = [_read_true_votes(data, smell) for smell in CROWDSMELLING_SMELLS]
    votes = pd.concat(tables, ignore_index=True)
    symbols = set(votes["symbol"])
    names = {symbol.partition("#")[0].rpartition(".")[2].encode() for symbol in symbols}
    code = {}
    for release in get_releases("crowdsmelling"):
        for contents in read_java_files(data, release).values():
            if any(b"class " + name in contents for name in names):
                text = decode_source(contents)
                lines = split_source_lines(text)
                for unit in parse_file(text).units:
                    if (symbol := _simplify_types(str(unit.symbol))) in symbols:
                        source = extract_span(lines, unit.span)
                        code[symbol] = mask_indented(source, keep_literals=True)
    return votes.assign(code=votes["symbol"].map(code))


def _read_true_votes(data: DataDirectory, smell: str) -> pd.DataFrame:
    table = read_smell_votes(data, smell)
    table = table[table[f"is_{smell.replace('-', '_')}"]]
    names = table.reindex(columns=["package", "complextype", "method"]).astype(object).fillna("")
    return pd.DataFrame(
        {
            "smell": smell.replace("-", " ").title(),
            "project": table["project"],
            "symbol": [format_symbol(*row) for row in names.itertuples(index=False)],
        }
    )
