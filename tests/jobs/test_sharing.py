from tagloom.jobs import services
from tagloom.jobs.models import Job, State
from tagloom.jobs.runner import run
from tagloom.suggestions import training
from tagloom.suggestions.models import Feature
from tests.support.data import make_project


def test_the_features_of_an_import_are_spread_over_the_live_workers(db, monkeypatch):
    project = make_project(images=10)
    Job.objects.exclude(kind="preannotate").delete()
    for worker in "abc":
        services.note_alive(worker)
    monkeypatch.setattr(training, "SMALLEST_SHARE", 3)
    ids = list(project.images.order_by("pk").values_list("picture", flat=True))
    compute_missing, described = training.compute_missing, []

    def let_the_others_go_first(*arguments):
        monkeypatch.setattr(training, "compute_missing", compute_missing)
        assert not services.claimable("a").filter(kind="describe_share")
        helpers = [services.claim(services.claimable(worker), worker) for worker in "bc"]
        for helper in helpers:
            run(helper)
            described.append(set(Feature.objects.values_list("picture", flat=True)))
        return compute_missing(*arguments)

    monkeypatch.setattr(training, "compute_missing", let_the_others_go_first)
    run(job := services.claim(services.claimable("a"), "a"))
    assert (job.state, job.error) == (State.DONE, "")
    assert described == [set(ids[3:6]), set(ids[3:])]
    assert Feature.objects.count() == 10
