from unittest.mock import Mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from safetensors.numpy import load

from tagloom.engine import rbm
from tagloom.jobs import runner, services
from tagloom.jobs.models import Job, State
from tagloom.projects.models import Revision
from tagloom.suggestions import cooccurrence, registry
from tests.support.data import image_id, make_project
from tests.support.training import run_jobs, train


@pytest.fixture
def project(db):
    """Sixty finished images, so that six more are enough to retrain."""
    labels = {f"g/{number}.jpg": ["cat"] for number in range(20, 80)}
    project = make_project(images=80, labels=labels, rbm_threshold=3)
    run_jobs()
    return project


def waiting():
    return Job.objects.filter(kind="retrain", state=State.QUEUED)


def in_rbm(api, project):
    return {
        each["tag"] for each in api.suggest(image_id(project, 19), "rbm") if each["source"] == "rbm"
    }


def test_a_tag_enters_the_rbm_when_it_reaches_the_threshold(project, ann):
    for number in range(2):
        ann.submit(image_id(project, number), "owl")
    ann.submit(image_id(project, 2), negative=["owl"])
    assert not waiting().exists()
    ann.submit(image_id(project, 3), "owl")
    assert (waiting().count(), in_rbm(ann, project)) == (1, {"cat"})
    run_jobs()
    assert in_rbm(ann, project) == {"cat", "owl"}


def test_enough_answers_queue_one_retraining_however_many_follow(project, ann):
    queued = []
    for number in range(12):
        ann.submit(image_id(project, number), "cat")
        queued.append(waiting().count())
    assert queued == [0] * 5 + [1] * 7


def test_a_tag_that_crosses_during_a_retraining_gets_one_more(project, ann, monkeypatch):
    real_train = rbm.train

    def train_while_people_work(*arguments, **options):
        monkeypatch.setattr(rbm, "train", real_train)
        for number in range(3, 6):
            ann.submit(image_id(project, number), "bat")
        assert not waiting().exists()
        return real_train(*arguments, **options)

    for number in range(3):
        ann.submit(image_id(project, number), "owl")
    monkeypatch.setattr(rbm, "train", train_while_people_work)
    runner.run(services.claim(waiting(), "worker"))
    assert (waiting().count(), in_rbm(ann, project)) == (1, {"cat", "owl"})
    run_jobs()
    assert in_rbm(ann, project) == {"cat", "owl", "bat"}


def test_a_failed_training_leaves_the_last_good_model_in_use(project, ann, root, monkeypatch):
    def fail(*arguments, **options):
        raise MemoryError("out of memory")

    monkeypatch.setattr(rbm, "train", fail)
    ann.submit(image_id(project, 0), "cat")
    job = train(root, project)
    assert (job["state"], job["error"]) == ("failed", "MemoryError: out of memory")
    assert in_rbm(ann, project) == {"cat"}


def test_a_damaged_model_file_gives_way_to_the_one_before_and_is_trained_again(project, ann, root):
    for number in range(3):
        ann.submit(image_id(project, number), "owl")
    run_jobs()
    default_storage.save(project.models.filter(method="rbm").last().file_name, ContentFile(b"junk"))
    registry._loaded.entries.clear()
    assert in_rbm(ann, project) == {"cat"}
    train(root, project)
    assert in_rbm(ann, project) == {"cat", "owl"}


def test_model_files_are_plain_arrays_and_old_ones_are_removed(project, ann, root):
    for number in range(3):
        ann.submit(image_id(project, number), "cat")
        train(root, project)
    stored = default_storage.listdir(f"projects/{project.pk}/models")[1]
    assert len([name for name in stored if name.startswith("rbm")]) == registry.KEEP
    for name in stored:
        assert load(default_storage.open(f"projects/{project.pk}/models/{name}").read())


def test_suggestions_go_on_while_the_storage_is_away(project, ann, monkeypatch):
    assert in_rbm(ann, project) == {"cat"}
    in_memory = cooccurrence.current(Revision.read(project.pk))
    registry.publish(project.pk, "rbm", in_memory)
    tries = []

    def away(name):
        tries.append(name)
        raise OSError("no reply")

    monkeypatch.setattr(registry, "_failures", {})
    with monkeypatch.context() as outage:
        outage.setattr(default_storage, "open", away)
        assert [in_rbm(ann, project) for _ in range(2)] == [{"cat"}] * 2
    assert len(tries) == 1
    assert cooccurrence.current(Revision.read(project.pk)) is in_memory
    registry._failures.clear()
    assert cooccurrence.current(Revision.read(project.pk)) is not in_memory


def test_a_model_that_cannot_be_read_is_never_replaced_by_an_untrained_one(
    project, ann, monkeypatch
):
    in_rbm(ann, project)
    registry._loaded.entries.clear()
    monkeypatch.setattr(registry, "_failures", {})
    monkeypatch.setattr(default_storage, "open", Mock(side_effect=OSError("no reply")))
    for _ in range(2):
        with pytest.raises(OSError, match="no reply"):
            cooccurrence.current(Revision.read(project.pk))
