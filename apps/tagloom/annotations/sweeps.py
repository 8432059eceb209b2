"""Store answers that count at once and leave their images open: swept, or imported as open."""

from collections.abc import Mapping

from tagloom.annotations.drafts import Change, append_answers, histories
from tagloom.annotations.models import Answer, Source, Sweep
from tagloom.annotations.results import derive_results
from tagloom.projects.models import Revision
from tagloom.projects.tag_rules import TagRules, TagValues
from tagloom.projects.vocabulary import vocabulary_at


def answer_tag(
    revision: Revision, sweep: Sweep, tag_id: int, values: Mapping[int, bool], source: str
) -> None:
    """Store a person's answers to one tag, by image id, and take back what they contradict."""
    tags, changed = vocabulary_at(revision).rules, {}
    taken_back, unswept = [], []
    for image_id, history in histories(list(values), sweep.user).items():
        value, newest = values[image_id], history.newest()
        yeses = [tag for tag, entry in newest.items() if entry.value]
        contradicted = [tag for tag in yeses if _contradicts(tag_id, value, tag, tags)]
        taken_back += [(image_id, Change(tag, None, Source.CHANGED), None) for tag in contradicted]
        unswept += [each.id for each in history if each.sweep_id and each.tag_id in contradicted]
        # What a mended page merely repeats must not overtake what others have said since.
        own = newest.get(tag_id)
        if contradicted or not (own and own.sweep_id and own.value == value):
            changed[image_id] = {tag_id: value}
    Answer.objects.filter(pk__in=unswept).update(sweep=None)
    append_answers(sweep.user, taken_back)
    store_sweep(revision, sweep, changed, source)


def _contradicts(tag_id: int, value: bool, earlier_yes: int, tags: TagRules) -> bool:
    """A yes contradicts the tags that it excludes, and a no those that were merged into its tag."""
    earlier = tags.standing_for(earlier_yes)
    if earlier is None or earlier_yes == tag_id:
        return False
    if not value:
        return earlier == tag_id
    implied = {earlier, *tags.ancestors(earlier)}
    return any(tags.rivals(each) & implied for each in (tag_id, *tags.ancestors(tag_id)))


def store_sweep(
    revision: Revision, sweep: Sweep, answers: Mapping[int, TagValues], source: str
) -> None:
    """`answers` are by image id, and replace the same person's earlier swept ones."""
    earlier = Answer.objects.filter(image__in=answers, user=sweep.user, sweep__isnull=False)
    replaced = [
        pk
        for pk, image_id, tag_id in earlier.values_list("pk", "image", "tag")
        if tag_id in answers[image_id]
    ]
    Answer.objects.filter(pk__in=replaced).update(sweep=None)
    changes = [
        (image_id, Change(tag_id, value, source), None)
        for image_id, values in answers.items()
        for tag_id, value in values.items()
    ]
    append_answers(sweep.user, changes, sweep_id=sweep.pk)
    if answers:
        derive_results(revision, answers.keys())
