"""Read a picture file the way that a person expects to see it: upright, in sRGB, on white."""

import io
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from tagloom.galleries.keywords import Keywords, embedded_keywords

MAX_PIXELS = 220_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".png", ".tif", ".tiff", ".webp"}
)
TURNED_ON_ITS_SIDE = (5, 6, 7, 8)  # EXIF orientations
SRGB = ImageCms.createProfile("sRGB")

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


def decode(file: IO[bytes], longer_side: int) -> Decoded:
    """Decode at least `longer_side` pixels' worth. JPEG can skip the detail beyond that."""
    too_large = f"it has more than {MAX_PIXELS // 10**6} million pixels"
    try:
        picture = Image.open(file, formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise BadPictureError(too_large)
        return _decode(picture, longer_side)
    except BadPictureError:
        raise
    except Image.DecompressionBombError as error:
        raise BadPictureError(too_large) from error
    except UnidentifiedImageError as error:
        raise BadPictureError("it is not a picture in a known format") from error
    except Exception as error:  # each codec has exceptions of its own for a broken file
        raise BadPictureError(f"it is damaged ({str(error).strip()})") from error


def _decode(picture: Image.Image, longer_side: int) -> Decoded:
    width, height = picture.size
    exif = picture.getexif()
    captured_at, keywords = _capture_time(exif), embedded_keywords(picture)
    scale = min(longer_side / max(width, height), 1)
    if picture.format in ("JPEG", "MPO"):
        picture.draft(None, (max(round(width * scale), 1), max(round(height * scale), 1)))
    drafted = picture.size != (width, height)
    if drafted and exif.get(ExifTags.Base.Orientation) in TURNED_ON_ITS_SIDE:
        width, height = height, width
    ImageOps.exif_transpose(picture, in_place=True)
    if not drafted:
        width, height = picture.size
    pixels = _as_srgb(picture)
    pixels.info.clear()
    return Decoded(pixels, width, height, captured_at, keywords)


def _capture_time(exif: Image.Exif) -> datetime | None:
    try:
        text = exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
        return datetime.strptime(text[:19], "%Y:%m:%d %H:%M:%S").replace(tzinfo=UTC)
    except (KeyError, TypeError, ValueError):  # cameras without a clock write zeros or blanks
        return None


def _as_srgb(picture: Image.Image) -> Image.Image:
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith(("I", "F")):
        picture = _eight_bit_grey(picture)
    alpha = picture.convert("RGBA").getchannel("A") if picture.has_transparency_data else None
    if picture.mode not in ("RGB", "L", "CMYK", "LAB"):
        picture = picture.convert("L" if picture.mode == "LA" else "RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers too ignore a broken profile
            managed = ImageCms.profileToProfile(
                picture, io.BytesIO(profile), SRGB, outputMode="RGB"
            )
            picture = managed or picture
    picture = picture.convert("RGB")
    if alpha:
        picture = Image.composite(picture, Image.new("RGB", picture.size, "white"), alpha)
    return picture


def _eight_bit_grey(picture: Image.Image) -> Image.Image:
    """Deep files seldom fill their range, so stretch what they do use."""
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    black = min(float(values.min()), 0)
    span = float(values.max()) - black or 1
    return Image.fromarray(np.rint((values - black) * (255 / span)).astype(np.uint8))
