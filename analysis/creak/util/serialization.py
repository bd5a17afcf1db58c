"""JSON for cached records.

msgspec is several times faster than `json`, but rejects the surrogates of non-UTF-8 file names.
"""

import json
from typing import TypeVar

import msgspec

Record = TypeVar("Record")


def encode_json(record: object) -> bytes:
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(record)).encode()


def decode_json(data: bytes, record_type: type[Record]) -> Record:
    try:
        return msgspec.json.decode(data, type=record_type)
    except msgspec.DecodeError:
        return msgspec.convert(json.loads(data), record_type)
