import struct

import cv2
import numpy as np
import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tagloom.galleries.reports import ImageReport
from tagloom.galleries.videos import add_video
from tests.support.data import COLOURS, exported, import_files, make_project, sources
from tests.support.pages import on_image, start


@pytest.fixture
def film(tmp_path):
    """Three shots of two seconds, each with something moving in it."""
    writer = cv2.VideoWriter(
        str(tmp_path / "film.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (96, 64)
    )
    for colour in COLOURS.values():
        for step in range(20):
            frame = np.full((64, 96, 3), colour[::-1], np.uint8)
            frame[20:40, 3 * step : 3 * step + 20] = 255
            writer.write(frame)
    writer.release()
    return (tmp_path / "film.mp4").read_bytes()


@pytest.fixture
def project(db, film):
    return make_project(images={"trip/film.mp4": film})


def test_each_shot_gives_a_frame_and_tags_are_exported_as_time_ranges(project, manager, film):
    frames = list(project.images.order_by("position"))
    assert [(each.start_ms, each.end_ms) for each in frames] == [
        (0, 2000),
        (2000, 4000),
        (4000, 6000),
    ]
    assert frames[1].path == "trip/film.mp4/00002900.jpg"
    for frame, tags in zip(frames, [["cat", "dog"], ["cat"], ["dog"]], strict=True):
        manager.submit(frame.pk, *tags)
    assert exported(project, format="time-ranges").decode().splitlines()[1:] == [
        "trip/film.mp4,cat,0.0,4.0,people",
        "trip/film.mp4,dog,0.0,2.0,people",
        "trip/film.mp4,dog,4.0,6.0,people",
    ]
    assert import_files(project, {"trip/film.mp4": film}).known == 3
    assert "different video" in import_files(project, {"trip/film.mp4": film + b" "}).problems[0]


def test_importing_a_video_again_tells_of_its_frames_in_the_bin(project, film):
    project.images.filter(position__gt=0).update(deleted_at=timezone.now())
    report = import_files(project, {"trip/film.mp4": film})
    assert report.known == 1
    assert ["bin are left out (2)" in problem for problem in report.problems] == [True]


def test_progress_moves_within_one_video(db, film):
    shares = []
    add_video(make_project(images=0), *sources({"a.mp4": film}), 100, ImageReport(), shares.append)
    assert shares == sorted(shares)
    assert {int(10 * share) for share in shares} == set(range(10))


def test_frames_are_cut_at_a_fixed_rate_and_upright(db, film):
    level, turned = (
        struct.pack(">5i", *each) for each in [(65536, 0, 0, 0, 65536), (0, 65536, 0, -65536, 0)]
    )
    at = film.index(level, film.index(b"tkhd"))
    project = make_project(images=0)
    import_files(
        project, {"a.mov": film[:at] + turned + film[at + len(level) :]}, every_seconds=0.5
    )
    assert project.images.count() == 12
    assert set(project.images.values_list("picture__width", "picture__height")) == {(64, 96)}


def test_a_playlist_that_names_another_file_is_not_a_video(db, film, tmp_path):
    playlist = f"ffconcat version 1.0\nfile '{tmp_path}/film.mp4'\n"
    report = import_files(make_project(images=0), {"a.mp4": playlist, "b.mp4": film[:500]})
    assert ["not a video" in problem for problem in report.problems] == [True, True]


def test_the_workspace_plays_the_shot(project, ann, open_page, web):
    page = start(open_page(f"{web.url}/projects/zoo/", ann.user))
    on_image(page, "trip/film.mp4/00000900.jpg")
    page.keyboard.press("KeyP")
    expect(page.locator("#shot video")).to_be_visible()
    page.wait_for_function("() => document.querySelector('video').currentTime > 0.2")
