"""Read a picture file the way that a person expects to see it: upright, in sRGB, on white."""

import io
import threading
import warnings
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import IO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from tagloom.galleries.keywords import Keywords, embedded_keywords

MAX_PIXELS, HUGE_PIXELS = 220_000_000, 60_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".png", ".tif", ".tiff", ".webp"}
)
# By EXIF orientation. `ImageOps.exif_transpose` also rewrites the metadata, and fails on odd ones.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
FIRST_SIDEWAYS = 5
STRIP_ROWS = 128
SRGB = ImageCms.createProfile("sRGB")

_huge = threading.Lock()  # a small file can take a gigabyte to decode, so these take turns

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow's warnings name no file, and `decode` itself refuses whatever it cannot show.
warnings.filterwarnings("ignore", module=r"PIL\.")


class BadPictureError(Exception):
    """The message says what is wrong with the file."""


@dataclass(frozen=True)
class Decoded:
    pixels: Image.Image  # RGB without metadata, and perhaps smaller than the original
    width: int
    height: int
    captured_at: datetime | None
    keywords: Keywords


def decode(file: IO[bytes], longer_side: int, *, fit: bool = False) -> Decoded:
    """Decode at least `longer_side` pixels' worth, or to `fit` it, no more than that."""
    too_large = f"it has more than {MAX_PIXELS // 10**6} million pixels"
    try:
        picture = Image.open(file, formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise BadPictureError(too_large)
        with _huge if picture.width * picture.height > HUGE_PIXELS else nullcontext():
            return _decode(picture, longer_side, fit)
    except BadPictureError:
        raise
    except Image.DecompressionBombError as error:
        raise BadPictureError(too_large) from error
    except UnidentifiedImageError as error:
        raise BadPictureError("it is not a picture in a known format") from error
    except Exception as error:  # each codec has exceptions of its own for a broken file
        raise BadPictureError(f"it is damaged ({str(error).strip()})") from error


def shrunk(pixels: Image.Image, longer_side: int) -> Image.Image:
    """Hamming's filter is as sharp as a bicubic one when it reduces, and a third faster."""
    if (scale := longer_side / max(pixels.size)) >= 1:
        return pixels
    width, height = (max(round(side * scale), 1) for side in pixels.size)
    small, step = Image.new(pixels.mode, (width, height), None), pixels.height / height
    # In strips, since Pillow's first pass would otherwise take as much new memory as the picture.
    for top in range(0, height, STRIP_ROWS):
        rows = min(STRIP_ROWS, height - top)
        box = 0, top * step, pixels.width, min((top + rows) * step, pixels.height)
        small.paste(pixels.resize((width, rows), Image.Resampling.HAMMING, box, 2.0), (0, top))
    return small


def _decode(picture: Image.Image, longer_side: int, fit: bool) -> Decoded:
    width, height = picture.size
    captured_at, keywords = _capture_time(picture), embedded_keywords(picture)
    if picture.format in ("JPEG", "MPO"):  # they can skip the detail that is not needed
        scale = min(longer_side / max(width, height), 1)
        picture.draft(None, (max(round(width * scale), 1), max(round(height * scale), 1)))
        picture.load()
    else:
        picture.load()  # which turns a TIFF upright
        width, height = picture.size
    orientation, profile = _orientation(picture), picture.info.get("icc_profile")
    pixels = _plain(picture)
    if fit:
        pixels = shrunk(pixels, longer_side)
    if orientation in TURNS:
        pixels = pixels.transpose(TURNS[orientation])
        width, height = (height, width) if orientation >= FIRST_SIDEWAYS else (width, height)
    pixels = _as_srgb(pixels, profile)
    pixels.info.clear()
    return Decoded(pixels, width, height, captured_at, keywords)


def _orientation(picture: Image.Image) -> int:
    with suppress(Exception):  # broken metadata is no reason to refuse a picture
        return int(picture.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _capture_time(picture: Image.Image) -> datetime | None:
    with suppress(Exception):  # cameras without a clock write zeros or blanks
        text = picture.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        return datetime.strptime(text[:19], "%Y:%m:%d %H:%M:%S").replace(tzinfo=UTC)
    return None


def _plain(picture: Image.Image) -> Image.Image:
    """Opaque, with eight bits a channel and no palette, but still in its own colours."""
    if picture.mode.startswith(("I", "F")):
        picture = _eight_bit_grey(picture)
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if picture.has_transparency_data:
        clear, picture = picture.convert(f"{mode}A"), Image.new(mode, picture.size, "white")
        picture.paste(clear, mask=clear)
    return picture if picture.mode in (mode, "CMYK", "LAB") else picture.convert(mode)


def _as_srgb(pixels: Image.Image, profile: object) -> Image.Image:
    if isinstance(profile, bytes) and (transform := _to_srgb(profile, pixels.mode)):
        return transform.apply(pixels)
    return pixels if pixels.mode == "RGB" else pixels.convert("RGB")


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    with suppress(ImageCms.PyCMSError, OSError):  # viewers too ignore a broken profile
        given = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if not ImageCms.getProfileDescription(given).startswith("sRGB IEC61966"):
            return ImageCms.buildTransform(given, SRGB, mode, "RGB")
    return None


def _eight_bit_grey(picture: Image.Image) -> Image.Image:
    """Deep files seldom fill their range, so stretch what they do use."""
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    black = min(float(values.min()), 0)
    span = float(values.max()) - black or 1
    return Image.fromarray(np.rint((values - black) * (255 / span)).astype(np.uint8))
