import pytest

from tagloom.engine.siglip.encoder import Siglip
from tagloom.galleries.models import Image
from tagloom.jobs import runner, services
from tagloom.jobs.models import Job
from tagloom.projects.models import Project
from tagloom.projects.tags import change_tag
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.suggestions.fused_live import prior_for, priors_of
from tagloom.suggestions.models import Feature, TextFeature
from tagloom.suggestions.preannotations import guesses
from tagloom.workspace.screens import LIKELY
from tests.support.data import image_id, import_labels, make_project, photo
from tests.support.training import run_jobs, train


def best(api, image, **answers):
    return api.suggest(image, None, **answers)[0]


def run_only(kind):
    runner.run(services.claim(Job.objects.filter(kind=kind), "worker"))


def test_it_learns_from_a_submit_at_once_while_there_is_no_model_and_no_feature(project, ann):
    assert len(ann.suggest(image_id(project, 1), None)) == 4
    ann.submit(image_id(project, 0), "sunset")
    found = best(ann, image_id(project, 1))
    assert (found["tag"], found["source"], found["reason"]) == (
        "sunset",
        "local",
        "on the previous image",
    )
    assert not project.models.exists()
    assert not Feature.objects.exists()


def test_a_lookalike_in_another_gallery_counts_before_any_retraining(root):
    colours = ["red", "green", "blue", "red", "green", "blue"]
    project = make_project(
        images={f"{n}/0.jpg": photo(colour) for n, colour in enumerate(colours)}, tags=[]
    )
    ids = list(project.images.order_by("pk").values_list("pk", flat=True))
    run_jobs()
    for image, tag in zip(ids, ["A1", "B2", "C3"], strict=False):
        root.submit(image, tag)
    assert [best(root, image)["tag"] for image in ids[3:]] == ["A1", "B2", "C3"]


def test_an_images_own_tags_never_reach_its_suggestions(project, ann, bob):
    run_jobs()
    before = bob.suggest(image_id(project, 4), None)
    ann.submit(image_id(project, 4), before[-1]["tag"])
    assert bob.suggest(image_id(project, 4), None) == before


def test_many_images_at_once_get_the_priors_that_they_get_one_by_one(root):
    files = {f"{n % 2}/{n}.jpg": photo(["red", "green", "blue"][n % 3]) for n in range(70)}
    labels = {name: [["cat"], ["sun", "dog"]][len(name) % 2] for name in list(files)[::4]}
    project = make_project(images=files, labels=labels)
    run_jobs()
    root.submit(project.images.filter(finished=False).first().pk, "sunset")
    project = Project.objects.get()
    vocabulary, ids = current_vocabulary(project.pk), [each.pk for each in project.images.all()]
    found = dict(priors_of(project, ids, vocabulary))
    assert len(found) == 70
    for image, prior in found.items():
        assert prior.logits == pytest.approx(prior_for(image, vocabulary).logits, abs=1e-2)


def test_a_yes_brings_up_the_tags_that_go_with_it_and_says_so(root):
    pairs = [("beach", "sea"), ("city", "car"), ("farm", "cow")]
    files = {f"{n}/0.jpg": photo() for n in range(121)}  # nothing to see, and no neighbours
    project = make_project(
        images=files, tags=[], labels={f"{n}/0.jpg": pairs[n % 3] for n in range(120)}
    )
    run_jobs()
    image = project.images.get(finished=False).pk
    for given, partner in pairs:
        found = best(root, image, positive=[given])
        assert (found["tag"], found["source"], found["reason"]) == (
            partner,
            "rbm",
            f"goes with “{given}”",
        )


@pytest.fixture
def blue_means_sky(monkeypatch):
    """The toy model knows no words, so give it one."""
    from PIL import Image

    from tagloom.suggestions import encoder

    real = Siglip.encode_text

    def encode_text(model, text):
        blue = Image.new("RGB", (16, 16), (30, 40, 220))
        return model.encode_picture(blue) if "sky" in text else real(model, text)

    monkeypatch.setattr(Siglip, "encode_text", encode_text)
    monkeypatch.setattr(encoder, "_load", encoder._load.__wrapped__)


def test_a_new_tag_and_then_a_description_work_without_any_label(root, blue_means_sky):
    tags = ["X1", "X2", "X3", "X4", "X5", "X6"]
    project = make_project(images={"a/0.jpg": photo("blue"), "b/0.jpg": photo("red")}, tags=tags)
    run_jobs()
    blue, red = project.images.order_by("pk").values_list("pk", flat=True)
    root.submit(red, negative=["sky"])
    run_only("embed_tags")
    assert (best(root, blue)["tag"], best(root, blue)["reason"]) == ("sky", "looks like it")

    worst = root.suggest(blue, None)[-1]["tag"]
    change_tag(project.tags.get(name=worst), description="a clear sky")
    run_only("embed_tags")
    assert worst in [
        each["tag"] for each in root.get(f"images/{blue}/preannotations/", n=2)["results"]
    ]


def test_a_name_is_embedded_once_for_the_whole_installation(project, root):
    assert train(root, make_project("other", 1))["state"] == "done"
    assert TextFeature.objects.count() == project.tags.count()


def test_a_model_that_was_trained_before_the_features_came_is_trained_again(root):
    files = {f"{n}/0.jpg": photo(["red", "blue"][n % 2]) for n in range(22)}
    project = make_project(
        images=files, tags=[], labels={f"{n}/0.jpg": ["AB"[n % 2]] for n in range(20)}
    )
    run_only("retrain")
    run_jobs()
    open_images = project.images.filter(finished=False).order_by("pk")
    assert [best(root, image.pk)["tag"] for image in open_images] == ["A", "B"]


@pytest.mark.parametrize("method", ["fused", "tagprop", "lwtp"])
def test_starting_tags_alone_give_each_picture_only_its_own_pre_annotation(root, method):
    colours = ["red", "green", "blue"] * 9
    project = make_project(images={f"{n}/0.jpg": photo(c) for n, c in enumerate(colours)}, tags=[])
    rows = "".join(f"{n}/0.jpg,{colour}\n" for n, colour in enumerate(colours[3:], 3))
    import_labels(project, f"file,tags\n{rows}", partial=True)
    train(root, project)
    for number, colour in enumerate(colours[:3]):
        image = Image.objects.get(project=project, path=f"{number}/0.jpg")
        likely = [each.tag for each in guesses(image, {}, 3, method) if each.probability >= LIKELY]
        assert likely == [colour]


def test_with_nothing_to_go_by_no_tag_of_a_short_vocabulary_is_a_good_guess(project):
    assert max(each.probability for each in guesses(project.images.first(), {}, 4)) < LIKELY
