"""Hugging Face's imagefolder: `metadata.jsonl`, whose file names are relative to it."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, Any

import orjson

from tagloom.core.validation import require
from tagloom.exchange import values
from tagloom.exchange.formats.listed import doubt_joined
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import LabelRow, Labels, Record

METADATA = "metadata.jsonl"


def _listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def read(text: str, labels: Labels, folder: str) -> None:
    require(not text.lstrip().startswith("["), "It needs one object a line, and not a JSON list.")
    for line, content in enumerate(re.split("\r\n?|\n", text), 1):
        if not content.strip():
            continue
        with labels.at(place := f"Line {line}"):
            item = orjson.loads(content)
            tags = item[next((key for key in ("tags", "label") if key in item), "labels")]
            if isinstance(tags, str):
                doubt_joined([tags], place, labels, "Give several as a list.")
            row = LabelRow(place, folder + item["file_name"], _listed(tags), loose=True)
            row.negative = _listed(item.get("negative_labels"))
            row.finishes = item.get("state") != "open"
            guessed = _listed(item.get("machine_labels"))
            row.predictions = values.scored(guessed, _listed(item.get("machine_confidences")))
            labels.add(row)


def picture_path(record: Record) -> str:
    """`datasets` finds the splits by their folders."""
    return f"{record.split}/{record.image.path}".removeprefix("/")


def write(records: Iterable[Record], out: Output) -> None:
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {}
        for record in records:
            [results] = record.opinions
            item = {
                "file_name": record.image.path,
                "labels": results.tags,
                "negative_labels": results.negative_tags,
                "state": results.state,
            }
            if out.machine:
                item["machine_labels"] = list(record.machine)
                item["machine_confidences"] = list(record.machine.values())
            if record.split not in files:
                name = f"{record.split}/{METADATA}".removeprefix("/")
                files[record.split] = stack.enter_context(out.file(name))
            files[record.split].write(orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE))
        # Without it, a split in which a list is always empty would get a type of its own.
        out.write("README.md", _card(out, sorted(files)).encode())


def _card(out: Output, splits: list[str]) -> str:
    lists = {"labels": "string", "negative_labels": "string"}
    machine = {"machine_labels": "string", "machine_confidences": "float64"} if out.machine else {}
    features = [
        {"name": "image", "dtype": "image"},
        *({"name": name, "list": kind} for name, kind in lists.items()),
        {"name": "state", "dtype": "string"},
        *({"name": name, "list": kind} for name, kind in machine.items()),
    ]
    files = [
        {"split": split or "train", "path": f"{split}/**".removeprefix("/")} for split in splits
    ]
    card = {
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": features},
    }
    return f"---\n{orjson.dumps(card).decode()}\n---\n"  # JSON is YAML
