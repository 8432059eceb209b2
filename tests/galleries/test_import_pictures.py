import io
import os
import struct
import zlib

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import ExifTags, ImageOps
from PIL import Image as Pillow

from tagloom.exchange.containers import in_folder
from tagloom.exchange.importing import Report
from tagloom.galleries import services
from tagloom.galleries.decoding import decode, shrunk
from tagloom.galleries.models import Picture
from tagloom.galleries.pictures import read_pixels
from tagloom.galleries.sources import Source
from tests.support.data import import_files, make_project, photo, write_files


def saved(picture, kind, **options):
    content = io.BytesIO()
    picture.save(content, kind, **options)
    return content.getvalue()


def taken_at(time):
    exif = Pillow.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    return photo(exif=exif)


def png_claiming(width, height):
    content = photo(kind="PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def order(project):
    return list(project.images.order_by("gallery", "position").values_list("path", flat=True))


@pytest.mark.parametrize(
    ("kind", "scale"), [("JPEG", 1), ("JPEG", 60), ("PNG", 1), ("TIFF", 1), ("WEBP", 1)]
)
def test_a_portrait_shot_is_upright_everywhere_and_shown_without_metadata(db, kind, scale):
    sideways = Pillow.new("RGB", (60 * scale, 40 * scale), "blue")
    sideways.paste("red", (0, 0, 30 * scale, 40 * scale))  # its left is the top
    exif = Pillow.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    content = saved(sideways, kind, exif=exif, comment="private")
    picture = make_project(images={"a.jpg": content}).images.get().picture
    assert (picture.width, picture.height) == (40 * scale, 60 * scale)
    assert default_storage.open(picture.file_name("original")).read() == content
    files = [
        default_storage.open(picture.file_name(name)).read() for name in ("display", "thumbnail")
    ]
    assert not any(b"private" in file for file in files)
    for shown in [*(Pillow.open(io.BytesIO(file)) for file in files), read_pixels(picture, 224)]:
        assert shown.height > shown.width
        assert shown.getpixel((shown.width - 2, 2))[0] > 200


@pytest.mark.parametrize(
    ("picture", "kind", "colour"),
    [
        (Pillow.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Pillow.new("LA", (8, 8), (0, 128)), "PNG", (127, 127, 127)),
        (Pillow.new("CMYK", (8, 8), (255, 0, 0, 0)), "TIFF", (0, 255, 255)),
        (Pillow.fromarray(np.array([[2000, 4000]], np.uint16)), "PNG", (128, 128, 128)),
    ],
)
def test_other_kinds_of_pixel_look_as_a_viewer_shows_them(picture, kind, colour):
    shown = decode(io.BytesIO(saved(picture, kind)), 100).pixels
    assert shown.getpixel((0, 0)) == pytest.approx(colour, abs=1)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_turned_as_pillow_turns_it(kind, orientation):
    exif = Pillow.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content = photo(kind=kind, exif=exif)
    expected, shown = (
        ImageOps.exif_transpose(Pillow.open(io.BytesIO(content))),
        decode(io.BytesIO(content), 100),
    )
    assert (shown.width, shown.height) == shown.pixels.size == expected.size
    assert shown.pixels.tobytes() == expected.tobytes()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_broken_metadata_does_not_keep_a_picture_out(kind):
    content = photo(kind=kind, exif=b"Exif\0\0not a TIFF header", icc_profile=b"not a profile")
    assert decode(io.BytesIO(content), 100).pixels.size == (48, 32)


@pytest.mark.parametrize("size", [(1000, 777), (333, 901), (900, 1)])
def test_a_picture_that_is_reduced_in_strips_has_no_seams(size):
    picture = Pillow.open(io.BytesIO(photo(size=size)))
    small = shrunk(picture, 700)
    whole = picture.resize(small.size, Pillow.Resampling.HAMMING)
    assert max(small.size) == 700
    assert np.abs(np.asarray(small, int) - np.asarray(whole, int)).max() <= 1


def test_a_file_is_read_once_and_a_known_one_is_not_decoded(project, monkeypatch):
    content, opened = photo(), []
    source = Source("a.jpg", lambda: opened.append(1) or io.BytesIO(content))
    services.add_images(project, [source], report := Report())
    monkeypatch.setattr(services, "store_picture", None)
    services.add_images(project, [source], report)
    assert (report.added, report.known, len(opened)) == (1, 1, 2)


def test_each_bad_file_is_named_and_the_rest_is_imported(db, tmp_path, monkeypatch):
    monkeypatch.setattr(services, "MAX_FILE_BYTES", 5000)
    files = {
        "good.jpg": photo(),
        "empty.jpg": b"",
        "page.png": b"<svg onload='alert(1)'/>",
        "cut.png": photo(kind="PNG")[:900],
        "bomb.png": png_claiming(50_000, 50_000),
        "large.png": png_claiming(16_000, 16_000),
        "heavy.jpg": photo() + bytes(5000),
        "notes.txt": b"passed over",
        "._good.jpg": b"passed over",
        "__MACOSX/good.jpg": b"passed over",
    }
    write_files(tmp_path, files)
    os.mkfifo(tmp_path / "pipe.jpg")
    (tmp_path / "loop").symlink_to(tmp_path)
    project, report = make_project(images=0), Report()
    services.add_images(
        project, [each for each in in_folder(tmp_path, report) if each.is_picture], report
    )
    assert order(project) == ["good.jpg"]
    reasons = dict(problem.split(": left out, because it ") for problem in report.problems)
    assert {name: reason[:13] for name, reason in reasons.items()} == {
        "empty.jpg": "is not a pict",
        "page.png": "is not a pict",
        "cut.png": "is damaged (i",
        "bomb.png": "has more than",
        "large.png": "has more than",
        "heavy.jpg": "is larger tha",
        "pipe.jpg": "cannot be rea",
    }


def test_repeating_an_interrupted_import_finishes_it_and_duplicates_nothing(
    db, tmp_path, monkeypatch
):
    monkeypatch.setattr(services, "CHUNK", 3)
    files = {f"g/{number}.jpg": photo() for number in range(11)}
    project, sources = make_project(images=0), in_folder(write_files(tmp_path, files), Report())

    def interrupt(count):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        services.add_images(project, sources, Report(), interrupt)
    report = import_files(project, files)
    assert (report.known, report.added) == (3, 8)
    assert order(project) == list(files)


def test_equal_bytes_are_stored_once_for_all_paths_and_projects(db):
    content = photo()
    projects = [make_project(slug, {"a/1.jpg": content, "b/1.jpg": content}) for slug in ("x", "y")]
    assert [project.images.count() for project in projects] == [2, 2]
    assert Picture.objects.count() == 1


def test_a_changed_file_is_not_swapped_in_under_its_answers(project):
    before = project.images.get(path="g/0.jpg").picture
    report = import_files(project, {"g/0.jpg": photo("blue")})
    assert "g/0.jpg: left out, because the project has a different picture" in report.problems[0]
    assert project.images.get(path="g/0.jpg").picture == before
    assert not Picture.objects.filter(images=None).exists()


def test_a_gallery_is_in_capture_order_only_while_every_image_has_a_time(db):
    files = {"9.jpg": taken_at("2020:01:02 10:00:00"), "10.jpg": taken_at("2020:01:01 10:00:00")}
    project = make_project(images=files)
    assert order(project) == ["10.jpg", "9.jpg"]
    import_files(project, {"2.jpg": taken_at("0000:00:00 00:00:00")})
    assert order(project) == ["2.jpg", "9.jpg", "10.jpg"]
