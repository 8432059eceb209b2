"""Blind audits: what the data set would be if people had no model to lean on."""

import random
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from tagloom.annotations.ballots import read_ballots
from tagloom.annotations.models import Purpose
from tagloom.annotations.results import results_of
from tagloom.annotations.rules import rules_at
from tagloom.core.sql import insert_rows, update_rows
from tagloom.core.validation import require
from tagloom.engine.arrays import Ints
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import LogEntry, Project, Revision
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.quality.models import Audit, AuditedImage
from tagloom.users.models import User

MAX_SAMPLE = 2000
TRIED_IDS = 4 * MAX_SAMPLE
FEWEST_IMAGES = 10  # below that, a bootstrap's interval means little
RESAMPLES = 1000


def start_audit(project: Project, size: int, by: User | None) -> Audit:
    candidates = project.images.filter(finished=True, duty="", audited=None)
    sample = _random_ids(candidates, project, size)
    require(sample, "There are no finished images that have not been audited.")
    with transaction.atomic():
        Revision.lock(project.pk)
        audit = Audit.objects.create(project=project)
        sample = list(candidates.filter(pk__in=sample).values_list("pk", flat=True))
        insert_rows(AuditedImage, ("audit", "image"), ((audit.pk, each) for each in sample))
        update_rows(Image, sample, duty=Duty.AUDIT)
        LogEntry.add(project.pk, by, f"Started a blind audit of {len(sample):,} images")
    return audit


def _random_ids(images: QuerySet[Image], project: Project, size: int) -> list[int]:
    """Shuffling reads every image, so a large project is first tried with random ids."""
    ids, every = images.order_by("?").values_list("pk", flat=True), project.images.order_by("pk")
    first, last = every.first(), every.last()
    if first and last and last.pk - first.pk > TRIED_IDS:
        tried = random.sample(range(first.pk, last.pk + 1), TRIED_IDS)
        if len(found := list(ids.filter(pk__in=tried)[:size])) == size:
            return found
    return list(ids[:size])


@transaction.atomic
def stop_audit(audit: Audit, by: User | None) -> None:
    """A later audit may draw the images that this one did not come to."""
    Revision.lock(audit.project_id)
    Image.with_deleted.filter(audited__audit=audit, duty=Duty.AUDIT).update(duty="")
    audit.sample.exclude(image__submissions__purpose=Purpose.AUDIT).delete()
    LogEntry.add(audit.project_id, by, "Stopped a blind audit")


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval, from resampling whole images, since one image's tags go together."""

    value: float
    low: float | None
    high: float | None

    @classmethod
    def of_ratio(cls, tops: Ints, bottoms: Ints) -> "Estimate | None":
        if not bottoms.any():
            return None
        value = float(tops.sum() / bottoms.sum())
        if np.count_nonzero(bottoms) < FEWEST_IMAGES:
            return cls(value, None, None)
        drawn = np.random.default_rng(0).integers(len(tops), size=(RESAMPLES, len(tops)))
        ratios = tops[drawn].sum(axis=1) / np.maximum(bottoms[drawn].sum(axis=1), 1)
        low, high = np.quantile(ratios, [0.025, 0.975]).tolist()
        # A sample without one error resamples to no spread at all. The rule of three bounds it.
        margin = 3 / np.count_nonzero(bottoms)
        return cls(value, min(low, 1 - margin), margin if high == value == 0 else high)


@dataclass(frozen=True)
class Findings:
    id: int
    images: int
    done: int
    waiting: int
    precision: Estimate | None  # of the data set, taking the blind tags for true
    recall: Estimate | None
    # For each tag that a blind annotator gives: how many more, or fewer, the data set has …
    gain_where_suggested: Estimate | None  # … among the tags that were suggested,
    gain_where_not: Estimate | None  # … and among those that were not.


def findings(audit: Audit) -> Findings:
    revision, sample = Revision.read(audit.project_id), audit.sample.filter(image__deleted_at=None)
    image_ids = list(sample.values_list("image", flat=True))
    rules, results, rows = rules_at(revision), results_of(image_ids), []
    for image_id, ballots in read_ballots(image_ids, vocabulary_at(revision).rules).items():
        ballots = [each for each in ballots if not rules.is_excluded(each.user_id)]
        if blind := next((each for each in ballots if each.purpose == Purpose.AUDIT), None):
            stored, votes = results[image_id], [each for each in ballots if each.is_vote]
            # A tag that was created in between is no error of either side.
            ours = {tag for tag, value in stored.items() if value and blind.vote(tag) is not None}
            theirs = {
                tag
                for tag in blind.yeses
                if tag in stored or any(each.vote(tag) is not None for each in votes)
            }
            shown = set().union(*(each.shown for each in votes))
            parts = ours & theirs, ours, theirs, ours & shown, theirs & shown
            rows.append([len(part) for part in parts])
    both, ours_n, theirs_n, ours_shown, theirs_shown = np.array(rows, np.int64).reshape(-1, 5).T
    assisted = theirs_n * ((ours_shown + theirs_shown) > 0)  # imported labels had no suggestions
    unshown = (ours_n - ours_shown - theirs_n + theirs_shown) * (assisted > 0)
    return Findings(
        id=audit.pk,
        images=len(image_ids),
        done=len(rows),
        waiting=sample.filter(image__duty=Duty.AUDIT).count(),
        precision=Estimate.of_ratio(both, ours_n),
        recall=Estimate.of_ratio(both, theirs_n),
        gain_where_suggested=Estimate.of_ratio(ours_shown - theirs_shown, assisted),
        gain_where_not=Estimate.of_ratio(unshown, assisted),
    )
