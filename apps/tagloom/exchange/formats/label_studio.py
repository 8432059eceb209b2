"""Label Studio's tasks: its JSON, JSON-MIN and CSV exports, and its import files."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit
from xml.sax.saxutils import quoteattr

import orjson
from defusedxml import ElementTree
from django.core.exceptions import ValidationError

from tagloom.core.validation import require
from tagloom.exchange import values
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import LabelRow, Labels, Record
from tagloom.exchange.tables import Table, plain
from tagloom.galleries.decoding import SUFFIXES
from tagloom.galleries.sources import split_suffix

LOCAL_FILES = "/data/local-files/?d="
UPLOADED = re.compile(r"^/data/upload/\d+/[0-9a-f]{8}-")
BOOKKEEPING = {"id", "annotator", "annotationid", "createdat", "updatedat", "leadtime"}
CONFIG = re.compile(rb"\W*(?:<\?xml[^>]*>\s*)?<View\b")


def _path(address: str) -> str:
    if address.startswith("/data/local-files/"):
        return parse_qs(urlsplit(address).query).get("d", [""])[0]
    if "://" in address or address.startswith("/data/"):
        return UPLOADED.sub("", unquote(urlsplit(address).path))
    return address


def _file(data: Mapping[str, Any]) -> str:
    paths = [_path(value) for value in data.values() if isinstance(value, str)]
    pictures = [path for path in paths if split_suffix(path)[1] in SUFFIXES]
    require(pictures or "image" in data, "It names no picture.")
    return _path(data["image"]) if "image" in data else pictures[0]


def _names(value: Any, labels: Labels) -> list[str]:
    """Of one control's value, in any of the forms that the exports give it."""
    if isinstance(value, str):
        return _names(orjson.loads(value), labels) if value.startswith(('{"', "[{")) else [value]
    if isinstance(value, list):
        return [name for each in value for name in _names(each, labels)]
    return [*value.get("choices", ()), *labels.nested(value.get("taxonomy", ()))]


def _chosen(annotation: Mapping[str, Any], labels: Labels) -> list[str]:
    return _names([result["value"] for result in annotation["result"] if "value" in result], labels)


def _annotator(who: Any) -> str:
    who = who.get("email") or who.get("id") if isinstance(who, dict) else who
    who = values.identifier(who or "")
    return f"label-studio-{who}" if who.isdigit() else who


def read(tasks: list[Any], labels: Labels) -> None:
    if not any(isinstance(task, dict) and "data" in task for task in tasks):
        _read_flat([(f"Task {number}", task) for number, task in enumerate(tasks, 1)], labels)
        return
    first = len(labels.rows)
    for number, task in enumerate(tasks, 1):
        with labels.at(place := f"Task {number}"):
            _read_task(task, place, labels)
    if not (labels.errors or any(row.positive for row in labels.rows[first:])):
        made = [each for task in tasks for each in task.get("annotations") or ()]
        require(
            not any(each["result"] for each in made if not each.get("was_cancelled")),
            "Its annotations have no choices. Export COCO to import the labels of shapes.",
        )


def _read_task(task: Mapping[str, Any], place: str, labels: Labels) -> None:
    file, annotations = _file(task["data"]), task.get("annotations") or []
    authors = (task.get("meta") or {}).get("annotators") or [None] * len(annotations)
    newest = {
        _annotator(author or each.get("completed_by")): each
        for each, author in zip(annotations, authors, strict=True)
        if not each.get("was_cancelled")
    }
    is_open = task["data"].get("state") == "open"
    for author, each in newest.items():
        tags = _chosen(each, labels)
        labels.add(LabelRow(place, file, tags, [], not is_open, author, loose=True))
    # In an export they are bare ids, and the one that was shown is inside the annotation.
    made = [*(each.get("prediction") for each in annotations), *(task.get("predictions") or ())]
    row = LabelRow(place, file, finishes=False, loose=True)
    for prediction in (each for each in made if isinstance(each, dict) and each.get("result")):
        given = prediction.get("score")
        try:
            score = 1.0 if values.is_missing(given) else values.score(given)
        except ValidationError as error:  # Label Studio allows any number
            labels.notes.append(f"{place}: {error.messages[0]} The prediction is left out.")
        else:
            row.predictions |= dict.fromkeys(_chosen(prediction, labels), score)
    if row.predictions or not newest:
        labels.add(row)


def is_config(content: bytes) -> bool:
    return bool(CONFIG.match(content[:500]))


def read_config(content: bytes, labels: Labels) -> None:
    """The choices of a labelling set-up, as a vocabulary. Exports name them by their aliases."""

    def walk(element: Any, above: list[str]) -> None:
        if element.tag == "Choice":
            above = [*above, element.get("alias") or element.get("value")]
            labels.names += labels.nested([above])
        for child in element:
            walk(child, above)

    walk(ElementTree.fromstring(content), [])


def read_table(table: Table, labels: Labels) -> None:
    rows = [
        (f"Line {line}", dict(zip(table.header, cells, strict=True))) for line, cells in table.rows
    ]
    _read_flat(rows, labels)


def _read_flat(tasks: list[tuple[str, Any]], labels: Labels) -> None:
    """One choice is a plain string, so the tags' column is known by its name or by its others."""
    tasks = [(place, {plain(key): task[key] for key in task}) for place, task in tasks]
    keys = {key for _, task in tasks for key in task} - BOOKKEEPING
    listing = {
        key
        for _, task in tasks
        for key in keys
        if re.match(r"""\[?\{["'](choices|taxonomy)""", str(task.get(key)))
    }
    controls = listing or keys & {"tags", "choice", "choices", "label", "labels"}
    require(controls or not tasks, "No column holds choices. Export JSON from Label Studio.")
    for place, task in tasks:
        with labels.at(place):
            tags = _names([task[key] for key in sorted(controls) if task.get(key)], labels)
            row = LabelRow(place, _file(task), tags, loose=True)
            row.finishes = not values.is_missing(task.get("annotationid"))
            row.annotator = _annotator(task.get("annotator"))
            labels.add(row)


def _result(names: list[str]) -> list[dict[str, Any]]:
    value = {
        "from_name": "tags",
        "to_name": "image",
        "type": "choices",
        "value": {"choices": names},
    }
    return [value] if names else []


def write(records: Iterable[Record], out: Output) -> None:
    with out.file("tasks.json") as file:
        opening = b"[\n"
        for record in records:
            kept = [
                o
                for o in record.opinions
                if o.state == "finished" or (o.state == "open" and o.tags)
            ]
            is_open = not any(opinion.state == "finished" for opinion in kept)
            data = {
                "image": LOCAL_FILES + quote(record.image.path),
                "gallery": record.image.gallery__name,
                "state": "open" if is_open else "finished",
            }
            task: dict[str, Any] = {
                "data": data | ({"split": record.split} if out.split else {}),
                "annotations": [{"result": _result(opinion.tags)} for opinion in kept],
            }
            if out.answers:  # `completed_by` would have to be an account there
                task["meta"] = {"annotators": [opinion.annotator for opinion in kept]}
            if record.machine:
                score = min(record.machine.values())
                guess = {"model_version": "tagloom", "score": score}
                task["predictions"] = [guess | {"result": _result(list(record.machine))}]
            file.write(opening + orjson.dumps(task))
            opening = b",\n"
        file.write(b"[]\n" if opening == b"[\n" else b"\n]\n")
    if out.is_archive:
        choices = "".join(f"    <Choice value={quoteattr(name)}/>\n" for name in out.names)
        config = (
            '<View>\n  <Image name="image" value="$image"/>\n'
            f'  <Choices name="tags" toName="image" choice="multiple">\n{choices}'
            "  </Choices>\n</View>\n"
        )
        out.write("label-config.xml", config.encode())
