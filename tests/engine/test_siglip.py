import os
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from PIL import Image

from tagloom.engine.siglip.encoder import Siglip
from tagloom.jobs.kinds import JobError
from tagloom.jobs.models import Job
from tagloom.jobs.runner import Attempt
from tagloom.suggestions.encoder import _load, download

PHOTOS = {"chelsea.png": "a cat", "coffee.png": "a cup of coffee", "rocket.jpg": "a rocket"}


@pytest.fixture(scope="module")
def published():
    try:
        return download(Attempt(Job()))
    except JobError as error:
        pytest.skip(f"The model hub is out of reach. {error}")


def test_the_published_model_pairs_photos_with_their_names_in_either_precision(published):
    pictures = [Image.open(files("skimage") / "data" / name).convert("RGB") for name in PHOTOS]
    exact, quantised = Siglip(published, quantised=False), Siglip(published, quantised=True)
    vectors = np.array([exact.encode_picture(picture) for picture in pictures])
    texts = np.array([exact.encode_text(f"a photo of {name}.") for name in PHOTOS.values()])
    assert (vectors @ texts.T).argmax(axis=1).tolist() == [0, 1, 2]
    for picture, vector in zip(pictures, vectors, strict=True):
        assert quantised.encode_picture(picture) @ vector >= 0.98


def test_any_text_fits_and_case_and_punctuation_do_not_matter(tiny_siglip):
    model = Siglip(tiny_siglip)
    assert model.encode_text("A Fox!") @ model.encode_text("a fox") == pytest.approx(1, abs=1e-5)
    assert model.encode_text("a dog") @ model.encode_text("a fox") < 0.9999
    for text in ("", "写真", "very long " * 100):
        assert np.linalg.norm(model.encode_text(text)) == pytest.approx(1, abs=1e-5)


def test_onnx_runtime_keeps_no_device_id_and_no_reports(tiny_siglip, tmp_path):
    script = "from tagloom.engine.siglip.encoder import *; Siglip(Path('.')).encode_text('a')"
    bare = {"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], cwd=tiny_siglip, env=bare, check=True)
    assert list(tmp_path.iterdir()) == []


def test_a_provider_that_is_not_installed_is_named(tiny_siglip, settings):
    settings.ENCODER_PROVIDERS = ["cuda"]
    with pytest.raises(JobError, match=r"names cuda, but .*CPUExecutionProvider"):
        _load(tiny_siglip, modified=0)
