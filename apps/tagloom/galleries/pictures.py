"""Pictures in the storage: the untouched original, and the renditions that people are shown."""

import hashlib
import io
import os
from collections.abc import Collection

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from PIL import Image

from tagloom.core.storage import Save
from tagloom.engine.fingerprints import fingerprint
from tagloom.galleries.decoding import decode, shrunk
from tagloom.galleries.models import Picture, stored_name

# The longer side in pixels, largest first: each is made from the one before.
RENDITIONS = {"display": 1600, "thumbnail": 320}
THREADS = min(os.cpu_count() or 1, 8) + 2  # to store pictures on; some wait for the disk


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def store_picture(content: bytes, digest: str, save: Save) -> Picture:
    """Store the files, and return the row for `save_pictures`."""
    decoded = decode(io.BytesIO(content), max(RENDITIONS.values()), fit=True)
    save(stored_name("original", digest), ContentFile(content))
    pixels, jpeg = decoded.pixels, b""
    for name, side in RENDITIONS.items():
        if not jpeg or max(pixels.size) > side:
            pixels = shrunk(pixels, side)
            pixels.save(rendition := io.BytesIO(), "JPEG", quality=88)
            jpeg = rendition.getvalue()
        save(stored_name(name, digest), ContentFile(jpeg))
    return Picture(
        digest=digest,
        width=decoded.width,
        height=decoded.height,
        captured_at=decoded.captured_at,
        keywords=decoded.keywords or None,
        fingerprint=fingerprint(pixels),
    )


def save_pictures(pictures: Collection[Picture]) -> dict[str, int]:
    """Their ids by digest. Sorted, so that two imports of the same files cannot deadlock."""
    new = sorted((each for each in pictures if each.pk is None), key=str)
    Picture.objects.bulk_create(new, ignore_conflicts=True)
    saved = Picture.objects.filter(digest__in=[each.digest for each in pictures])
    return dict(saved.values_list("digest", "pk"))


def read_pixels(picture: Picture, longer_side: int) -> Image.Image:
    with default_storage.open(picture.file_name("original")) as file:
        return decode(file, longer_side).pixels
