"""For videos: the stretches of time in which each tag is seen."""

from collections import defaultdict
from collections.abc import Iterable

from tagloom.core.spreadsheets import csv_lines
from tagloom.exchange.formats.output import Output
from tagloom.exchange.labels import Record


def _extend(ranges: list[list[int]], start: int, end: int) -> None:
    if ranges and ranges[-1][1] == start:
        ranges[-1][1] = end
    else:
        ranges.append([start, end])


def write(records: Iterable[Record], out: Output) -> None:
    """Frames that follow each other and have a tag make one range of it."""
    found: defaultdict[tuple[str, str, str], list[list[int]]] = defaultdict(list)
    for frame in (record for record in records if record.image.start_ms is not None):
        image, [results] = frame.image, frame.opinions
        sources = dict.fromkeys(frame.machine, "machine") | dict.fromkeys(results.tags, "people")
        for name, source in sources.items():
            _extend(found[image.gallery__name, name, source], image.start_ms, image.end_ms)
    with out.file("time-ranges.csv") as file:
        file.write(csv_lines([["video", "tag", "start_s", "end_s", "source"]]))
        for (video, name, source), pieces in sorted(found.items()):
            ranges: list[list[int]] = []
            for start, end in sorted(pieces):  # frames need not have been imported in order
                _extend(ranges, start, end)
            file.write(csv_lines([video, name, a / 1000, b / 1000, source] for a, b in ranges))
