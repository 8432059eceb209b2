"""Pictures in the storage: the untouched original, and the renditions that people are shown."""

import hashlib
import io

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from tagloom.engine.fingerprints import fingerprint
from tagloom.galleries.decoding import decode
from tagloom.galleries.models import Picture

# The longer side in pixels, largest first: each is made from the one before.
RENDITIONS = {"display": 1600, "thumbnail": 320}


def store_picture(content: bytes) -> Picture:
    """Store the files, and return the row for the caller to save."""
    decoded = decode(io.BytesIO(content), max(RENDITIONS.values()))
    picture = Picture(
        digest=hashlib.sha256(content).hexdigest(),
        width=decoded.width,
        height=decoded.height,
        captured_at=decoded.captured_at,
        keywords=decoded.keywords or None,
    )
    default_storage.save(picture.file_name("original"), ContentFile(content))
    for name, side in RENDITIONS.items():
        decoded.pixels.thumbnail((side, side), Image.Resampling.BICUBIC)
        rendition = io.BytesIO()
        decoded.pixels.save(rendition, "JPEG", quality=88)
        default_storage.save(picture.file_name(name), ContentFile(rendition.getvalue()))
    picture.fingerprint = fingerprint(decoded.pixels)
    return picture


def read_pixels(picture: Picture, longer_side: int) -> Image.Image:
    with default_storage.open(picture.file_name("original")) as file:
        return decode(file, longer_side).pixels
