"""For videos: the stretches of time in which each tag is seen."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from tagloom.core.spreadsheets import csv_lines
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import Record


def _ranges(frames: Iterable[Record]) -> Iterator[list[object]]:
    """Of one video. Frames that follow each other and have a tag make one range of it."""
    found: dict[tuple[str, str], list[list[int]]] = {}
    for frame in sorted(frames, key=lambda record: record.image.start_ms):
        start, end = frame.image.start_ms, frame.image.end_ms
        sources = dict.fromkeys(frame.machine, "machine") | dict.fromkeys(
            frame.opinions[0].tags, "people"
        )
        for key in sources.items():
            ranges = found.setdefault(key, [])
            if ranges and ranges[-1][1] == start:
                ranges[-1][1] = end
            else:
                ranges.append([start, end])
    for (name, source), ranges in sorted(found.items()):
        yield from ([name, start / 1000, end / 1000, source] for start, end in ranges)


def write(records: Iterable[Record], out: Output) -> None:
    frames = (record for record in records if record.image.start_ms is not None)
    with out.file("time-ranges.csv") as file:
        file.write(csv_lines([["video", "tag", "start_s", "end_s", "source"]]))
        for video, some in groupby(frames, lambda record: record.image.gallery__name):
            file.write(csv_lines([video, *row] for row in _ranges(some)))
