"""A small file beside each picture: XMP keywords, or tags as plain text."""

import re
from collections.abc import Iterable, Sequence
from xml.sax.saxutils import escape as escape_xml

from defusedxml import ElementTree

from tagloom.core.validation import require
from tagloom.exchange import values
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import LabelRow, Labels, Record
from tagloom.exchange.tables import as_text
from tagloom.exchange.tag_lists import escape, split_tags
from tagloom.galleries.keywords import DUBLIN_CORE, LIGHTROOM, RDF, xmp_keywords
from tagloom.galleries.sources import Source, split_suffix

MAX_BYTES = 10_000_000
NAMESPACE, MACHINE_ENDING = "urn:tagloom:1:", ".machine.txt"
YOLO_SHAPE = re.compile(r"\d+(?: +[01](?:\.\d+)?){4,} *")


def pair_up(sidecars: Sequence[Source], paths: Iterable[str]) -> dict[str, Source]:
    """Each picture's sidecar: `photo.jpg.xmp` before `photo.xmp`."""
    by_stem = {split_suffix(each.key)[0].casefold(): each for each in sidecars}
    by_stem |= {split_suffix(each.key)[0]: each for each in sidecars}
    pairs = {}
    for path in paths:
        stems = path, path.casefold(), split_suffix(path)[0], split_suffix(path)[0].casefold()
        if stem := next(filter(by_stem.__contains__, stems), None):
            pairs[path] = by_stem[stem]
    return pairs


def read_xmp(content: bytes, place: str, path: str, labels: Labels) -> None:
    row = LabelRow(place, path, labels.nested(xmp_keywords(content)), finishes=False)
    if NAMESPACE.encode() in content:
        root = ElementTree.fromstring(content.rstrip(b"\0 \r\n"))
        items = root.iterfind(f".//{{{NAMESPACE}}}machineTags//{{{RDF}}}li")
        row.predictions = values.scored([item.text for item in items], [])
    labels.add(row)


def _names(content: bytes) -> list[str]:
    lines = as_text(content).splitlines()
    require(not any(map(YOLO_SHAPE.fullmatch, lines)), "It holds YOLO's shapes, and not tags.")
    return [name for line in lines for name in split_tags(line, ",")]


def read_text(content: bytes, place: str, path: str, labels: Labels) -> None:
    labels.add(LabelRow(place, path, _names(content)))


def read_machine_text(content: bytes, place: str, path: str, labels: Labels) -> None:
    guesses = values.scored(_names(content), [])
    labels.add(LabelRow(place, path, finishes=False, predictions=guesses))


def _bag(element: str, items: Iterable[str]) -> str:
    listed = "".join(f"<rdf:li>{escape_xml(item)}</rdf:li>" for item in items)
    return f"   <{element}><rdf:Bag>{listed}</rdf:Bag></{element}>\n" if listed else ""


def write_xmp(records: Iterable[Record], out: Output) -> None:
    for record in records:
        [results] = record.opinions
        lines = (out.lineage(name) for name in results.tags)
        nested = ["|".join(line) for line in lines if len(line) > 1 and "|" not in "".join(line)]
        bags = _bag("dc:subject", results.tags) + _bag("lr:hierarchicalSubject", nested)
        bags += _bag("tagloom:machineTags", record.machine)
        if bags:
            packet = (
                f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n <rdf:RDF xmlns:rdf="{RDF}">\n'
                f'  <rdf:Description rdf:about="" xmlns:dc="{DUBLIN_CORE}" xmlns:lr="{LIGHTROOM}"'
                f' xmlns:tagloom="{NAMESPACE}">\n{bags}  </rdf:Description>\n </rdf:RDF>\n'
                "</x:xmpmeta>\n"
            )
            out.write(f"{record.image.path}.xmp", packet.encode())


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{escape(name, ',')}\n" for name in names).encode()


def write_text(records: Iterable[Record], out: Output) -> None:
    for record in records:
        [results] = record.opinions
        if results.tags or results.state == "finished":
            out.write(f"{record.image.path}.txt", _lines(results.tags))
        if record.machine:
            out.write(f"{record.image.path}{MACHINE_ENDING}", _lines(record.machine))
