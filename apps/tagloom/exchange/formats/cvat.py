"""CVAT 1.1 for images. It cannot say that an image without tags is finished."""

import io
from collections.abc import Iterable
from xml.sax.saxutils import escape, quoteattr

from defusedxml.ElementTree import iterparse

from tagloom.core.validation import require
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import LabelRow, Labels, Record
from tagloom.projects.vocabulary import clean_name

ANNOTATIONS = "annotations.xml"


def read(content: bytes, labels: Labels) -> None:
    tags = shapes = 0
    for _, element in iterparse(io.BytesIO(content)):
        require(element.tag != "track", "It has a video's tracks. Export “CVAT for images”.")
        if element.tag == "label" and (name := element.findtext("name")):
            labels.names.append(clean_name(name))
        elif element.tag == "image":
            row = LabelRow(f"Image {element.get('id')}", element.get("name", ""), loose=True)
            for tag in element.iterfind("tag"):
                if tag.get("source") == "auto":
                    row.predictions[tag.get("label", "")] = 1.0
                else:
                    row.positive.append(tag.get("label", ""))
            row.finishes = bool(row.positive)
            labels.add(row)
            tags, shapes = tags + len(element.findall("tag")), shapes + len(element)
            element.clear()
    require(tags or not shapes, "It has shapes, but no tags. Export COCO to import their labels.")


def write(records: Iterable[Record], out: Output) -> None:
    names = "".join(f"<label><name>{escape(n)}</name><type>tag</type></label>\n" for n in out.names)
    with out.file(ANNOTATIONS) as file:
        file.write(
            '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n'
            f"<meta><task><labels>\n{names}</labels></task></meta>\n".encode()
        )
        for number, record in enumerate(records):
            image, [results] = record.image, record.opinions
            sources = dict.fromkeys(record.machine, "auto") | dict.fromkeys(results.tags, "manual")
            tags = "".join(f'<tag label={quoteattr(n)} source="{s}"/>' for n, s in sources.items())
            subset = f' subset="{record.split}"' * out.split
            size = f'width="{image.picture__width}" height="{image.picture__height}"'
            opening = f'<image id="{number}" name={quoteattr(image.path)}{subset} {size}>'
            file.write(f"{opening}{tags}</image>\n".encode())
        file.write(b"</annotations>\n")
