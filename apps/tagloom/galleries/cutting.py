"""Cut a video file into frames, and make a small copy of it that carries no metadata."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

# Some of FFmpeg's formats are playlists, which could name any file or address.
os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = (
    "protocol_whitelist;file|format_whitelist;mov,matroska,avi,mpeg,mpegts"
)
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"

import cv2
import numpy as np

from tagloom.engine.progress import Progress
from tagloom.galleries.decoding import BadPictureError

MAX_PIXELS = 8192 * 4320
MAX_HOURS = 12
PREVIEW_SIDE, PREVIEW_RATE = 480, 12

# A cut changes the picture by this much on average, and this many times more than is usual.
CUT_CHANGE, CUT_RATIO = 15.0, 3.0
SHORTEST_SHOT_MS, LONGEST_SHOT_MS = 400, 30_000

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class Stretch(NamedTuple):
    number: int  # of the frame that stands for it
    time_ms: int
    start_ms: int
    end_ms: int


def _webm_writer(file: Path, size: list[int]) -> cv2.VideoWriter:
    """OpenCV prints a harmless complaint about the codec's tag, at any level of logging."""
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        return cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"VP80"), PREVIEW_RATE, size)
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


@contextmanager
def _opened(file: Path) -> Iterator[cv2.VideoCapture]:
    video = cv2.VideoCapture(str(file), cv2.CAP_FFMPEG)
    try:
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        if not video.isOpened():
            raise BadPictureError("it is not a video in a known format")
        if video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            raise BadPictureError("its frames are larger than 8K")
        yield video
    finally:
        video.release()


def survey(file: Path, preview: Path, every_ms: int | None, progress: Progress) -> list[Stretch]:
    """Write the preview, and divide the video: into shots, or into stretches of a fixed length."""
    times: list[float] = []
    changes: list[float] = []
    earlier, writer, written = None, None, 0
    with _opened(file) as video:
        expected = video.get(cv2.CAP_PROP_FRAME_COUNT)  # some files do not say
        while (frame := video.read()[1]) is not None:
            progress(len(times) / max(expected, len(times) + 1) if expected > 0 else 0)
            times.append(max([video.get(cv2.CAP_PROP_POS_MSEC), *(t + 1 for t in times[-1:])]))
            if times[-1] > MAX_HOURS * 3_600_000:
                raise BadPictureError(f"it is longer than {MAX_HOURS} hours")
            if writer is None:
                scale = min(PREVIEW_SIDE / max(frame.shape), 1)
                size = [max(2 * round(side * scale / 2), 2) for side in frame.shape[1::-1]]
                writer = _webm_writer(preview, size)
            small = cv2.resize(frame, size)
            while written <= times[-1] * PREVIEW_RATE / 1000:
                writer.write(small)
                written += 1
            tiny = cv2.resize(small, (32, 32), interpolation=cv2.INTER_AREA)
            changes.append(0 if earlier is None else float(cv2.absdiff(tiny, earlier).mean()))
            earlier = tiny
    if writer is None:
        raise BadPictureError("none of its frames can be decoded")
    writer.release()
    return _stretches(times, _fixed(times, every_ms) if every_ms else _cuts(times, changes))


def _fixed(times: Sequence[float], every_ms: int) -> list[int]:
    periods = (np.array(times) + 0.5) // every_ms
    return [int(first) for first in np.unique(periods, return_index=True)[1]]


def _cuts(times: Sequence[float], changes: Sequence[float]) -> list[int]:
    firsts = [0]
    for number in range(1, len(times)):
        length = times[number] - times[firsts[-1]]
        is_cut = changes[number] > CUT_CHANGE and changes[number] > CUT_RATIO * np.median(
            changes[max(number - 4, 0) : number + 5]
        )
        if length >= LONGEST_SHOT_MS or (is_cut and length >= SHORTEST_SHOT_MS):
            firsts.append(number)
    return firsts


def _stretches(times: Sequence[float], firsts: list[int]) -> list[Stretch]:
    edges = [
        round(time) for time in (*times, times[-1] + max(times[-1] / max(len(times) - 1, 1), 1))
    ]
    return [
        Stretch(middle := (first + end - 1) // 2, edges[middle], edges[first], edges[end])
        for first, end in pairwise([*firsts, len(times)])
    ]


def frames(file: Path, stretches: Sequence[Stretch]) -> Iterator[tuple[Stretch, bytes]]:
    """Each stretch's frame as a JPEG. Seeking is inexact in many files, so this reads them all."""
    with _opened(file) as video:
        number = -1
        for stretch in stretches:
            while number < stretch.number:
                number += 1
                video.grab()
            frame: Any = video.retrieve()[1]
            yield stretch, cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
