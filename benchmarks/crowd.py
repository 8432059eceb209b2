"""A simulated crowd tags a sample of images, through the services that the workspace calls.

A five-person majority, with no gold and nobody paused, is compared with adaptive overlap, hidden
gold and the rule that pauses suspects. It makes projects, so give it a data folder that can be
thrown away:

    TAGLOOM_HOME=SCRATCH python benchmarks/crowd.py COREL5K
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trial_projects import Tags, make_project, read_tags

from tagloom.site.startup import load_django, migrate

if TYPE_CHECKING:
    from tagloom.projects.models import Project
    from tagloom.users.models import User

HABITS = (1.0, 0.0, 0.5)  # how often each kind of spammer says yes to a suggestion
SOON = 20  # images, gold included
LABELLED, GOLD = 500, 60  # further images: those that train the suggestions, and the hidden checks


@dataclass
class Person:
    user: "User"
    habit: float | None  # None for someone who looks
    misses: float  # the chance of leaving out each true tag, shown or not
    false_yeses: float  # the chance of accepting each wrong suggestion
    images: int = 0
    paused: bool = False

    def yeses(self, shown: list[int], truth: Collection[int], rng: random.Random) -> list[int]:
        if self.habit is not None:
            return [tag for tag in shown if rng.random() < self.habit]
        wrong = [tag for tag in shown if tag not in truth and rng.random() < self.false_yeses]
        return [tag for tag in truth if rng.random() >= self.misses] + wrong


def hire(project: "Project", arguments: argparse.Namespace) -> list[Person]:
    from tagloom.projects.members import set_role
    from tagloom.projects.models import Role
    from tagloom.users.services import create_user

    people, spammers = [], round(arguments.spammers * arguments.people)
    for number in range(arguments.people):
        user = create_user(f"{project.slug}-{number}")
        set_role(project, user, Role.ANNOTATOR)
        habit = HABITS[number % len(HABITS)] if number < spammers else None
        people.append(Person(user, habit, arguments.misses, arguments.false_yeses))
    return people


def tag_next(project: "Project", person: Person, truth: Tags, rng: random.Random) -> bool:
    """Lease an image, answer one board of suggestions, type the rest, and submit."""
    from tagloom.annotations.submissions import Work
    from tagloom.dispatch.admission import Detour
    from tagloom.dispatch.leases import lease_next
    from tagloom.dispatch.offers import Offer
    from tagloom.dispatch.submitting import submit
    from tagloom.projects.models import Revision, Role
    from tagloom.projects.vocabulary import vocabulary_at
    from tagloom.suggestions.services import BOARD

    try:
        image_id = lease_next(project.pk, person.user, Role.ANNOTATOR)
    except Detour:
        person.paused = True
        return False
    if image_id is None:
        return False
    project.revision = Revision.read(project.pk)
    vocabulary, image = vocabulary_at(project.revision), project.images.get(pk=image_id)
    ids = dict(zip(vocabulary.names, vocabulary.ids, strict=True))
    offer = Offer(image, person.user)
    board = offer.suggestions({}, BOARD)
    shown = {ids[each.tag]: each.source for each in board}
    yeses = person.yeses(list(shown), [ids[name] for name in truth[image.path]], rng)
    work = Work(image_id, dict.fromkeys(yeses, True), shown, odds=offer.odds(s.tag for s in board))
    submit(project.pk, person.user, Role.ANNOTATOR, work)
    person.images += 1
    return True


def run_counting_jobs(project: "Project") -> None:
    """Without their rests, since real people are far slower than these. Nothing is retrained."""
    from tagloom.dispatch.recount import recount
    from tagloom.jobs.kinds import KINDS, Unwatched
    from tagloom.jobs.models import Job
    from tagloom.quality.weighing import weigh

    for job in Job.objects.filter(project=project, kind__in=[weigh.name, recount.name]):
        job.delete()
        KINDS[job.kind].work(project, Unwatched())


def report(project: "Project", people: list[Person], truth: Tags, files: list[str]) -> None:
    from tagloom.annotations.models import ResultingTag, Submission

    results = ResultingTag.objects.filter(image__project=project, present=True)
    found = set(results.filter(image__path__in=files).values_list("image__path", "tag__name"))
    wanted = {(file, name) for file in files for name in truth[file]}
    right = len(found & wanted)
    print(
        f"  F1 {200 * right / (len(found) + len(wanted)):.1f}%, "
        f"precision {right / len(found):.1%}, recall {right / len(wanted):.1%}; "
        f"{project.images.filter(finished=False).count()} images left open"
    )
    handed_in = Submission.objects.filter(project=project, imported=False)
    purposes = Counter(handed_in.values_list("purpose", flat=True))
    print(f"  {purposes.total() / len(files):.2f} submissions an image: {dict(purposes)}")
    spammers = [each for each in people if each.habit is not None]
    honest = [each for each in people if each.habit is None]
    caught = sorted(each.images for each in spammers if each.paused)
    print(
        f"  Paused within {SOON} images: {sum(n <= SOON for n in caught)} of {len(spammers)} "
        f"spammers, after {caught}\n  Paused at any time: {sum(p.paused for p in honest)} of "
        f"{len(honest)} others, who did {sum(p.images for p in honest) / len(honest):.0f} each"
    )


def trial(arguments: argparse.Namespace, **settings: Any) -> None:
    from tagloom.galleries.models import Duty
    from tagloom.jobs.kinds import Unwatched
    from tagloom.suggestions import fused_training

    random.seed(arguments.seed)  # the services draw the order of work and the gold from this
    truth, rng = read_tags(arguments.folder), random.Random(arguments.seed)
    files = rng.sample(sorted(truth), GOLD + LABELLED + arguments.images)
    labels = {file: truth[file] for file in files[: GOLD + LABELLED]}
    names = set().union(*truth.values())
    project = make_project(arguments.folder, files, labels, names, work_order="random", **settings)
    project.images.filter(path__in=files[:GOLD]).update(duty=Duty.GOLD)
    fused_training.train(project, Unwatched())

    people, started, busy = hire(project, arguments), time.process_time(), True
    while busy:
        busy = False
        for person in rng.sample(people, len(people)):
            busy |= not person.paused and tag_next(project, person, truth, rng)
            if project.adaptive:  # a majority has no use for weights
                run_counting_jobs(project)
    print(f"{settings}, in {time.process_time() - started:.0f} CPU-s")
    report(project, people, truth, files[len(labels) :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--images", type=int, default=400)
    parser.add_argument("--people", type=int, default=15)
    parser.add_argument("--spammers", type=float, default=0.2, help="their share of the people")
    parser.add_argument("--misses", type=float, default=0.1, help="for each true tag")
    parser.add_argument("--false-yeses", type=float, default=0.1, help="for each wrong suggestion")
    parser.add_argument("--overlap", type=int, default=5, help="the most that adaptive may ask")
    parser.add_argument("--certainty", type=int, default=85)
    parser.add_argument("--only", choices=["majority", "adaptive"])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    load_django()
    migrate()
    if arguments.only != "adaptive":
        trial(arguments, overlap=5, consensus="majority", gold_share=0)
    if arguments.only != "majority":
        rules = {"certainty": arguments.certainty, "pause_suspects": "everyone"}
        trial(arguments, overlap=arguments.overlap, adaptive=True, **rules)


if __name__ == "__main__":
    main()
