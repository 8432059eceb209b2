"""What scale_writes.py does to a project, in parts that each start from the seeded one."""

import base64
import io
import os
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import numpy as np
import synthetic
from PIL import Image
from synthetic import MANAGER, SLUG, tag_name

if TYPE_CHECKING:
    from scale_writes import Caller

COMMON, USUAL, RARE, RAREST = (tag_name(rank) for rank in (0, 20, 300, synthetic.TAGS - 1))
PERSON = "person-7"


def _ids(count: int, *, finished: bool) -> list[int]:
    images = synthetic.project().images.filter(finished=finished).order_by("pk")
    return list(images.values_list("pk", flat=True)[:count])


def _tag(name: str) -> str:
    return f"tags/{synthetic.project().tags.get(name=name).pk}/"


def _jpeg(number: int) -> bytes:
    """A last word makes each one new."""
    Image.radial_gradient("L").resize((96, 64)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue() + str(number).encode()


def tagging(call: "Caller") -> None:
    from tagloom.annotations.models import Flag

    answers = {"positive": [COMMON, RARE], "negative": [USUAL]}
    for _ in range(2):
        image = f"/images/{call('Next', 'POST next/')['image']['id']}"
        call("Suggest", f"POST {image}/suggest/", answers)
        call("Submit", f"POST {image}/submit/", answers)
        call("Decide", f"POST {image}/decide/", {"positive": [USUAL]})
        call("Flag", f"POST {image}/flag/", {"comment": "Blurred"})
        call("Resolve a flag", f"POST flags/{Flag.objects.latest('pk').pk}/resolve/")
        call("Skip", f"POST /images/{call('Next', 'POST next/')['image']['id']}/skip/")
        page = [each["image"] for each in call("Sweep", "POST sweep/", {"tag": RARE})["results"]]
        call("Confirm a sweep", "POST sweep/confirm/", {"tag": RARE, "no": page})
        many = [answers | {"image": each} for each in _ids(50, finished=False)]
        call("Submit 50", "POST submissions/", {"submissions": many})
    tags = {tag_name(rank): 0.5 for rank in range(20)}
    guesses = [{"image": each, "tags": tags} for each in _ids(1000, finished=False)]
    call("Predictions for 1,000", "POST predictions/", {"model": "m", "predictions": guesses})
    vector = base64.b64encode(np.ones(synthetic.FEATURE_LENGTH, "<f2").tobytes()).decode()
    asked = {"extractor": SLUG, "vectors": [vector] * 100}
    call("Similar to 100, first", "POST similar/", asked)
    call("Similar to 100", "POST similar/", asked)
    call("Submit", f"POST /images/{call('Next', 'POST next/')['image']['id']}/submit/", answers)
    call("Similar to 100, after a submit", "POST similar/", asked)


def managing(call: "Caller") -> None:
    call("New project", "POST /projects/", {"name": "Another"})
    call("New account", "POST /users/", {"username": "newcomer"})
    call("New member", "POST members/", {"username": "newcomer", "role": "annotator"})
    token = call("New token", "POST /tokens/", {"name": "Script"})
    call("End a token", f"DELETE /tokens/{token['id']}/")
    call("End an invitation", f"DELETE invitations/{call('Invite', 'POST invitations/')['id']}/")
    call("Plan a gallery", "PATCH galleries/1/", {"priority": 1, "assignees": [MANAGER]})
    call("Change the guidelines", "PATCH", {"guidelines": "Tag what you see."})
    call("Change LWTP's steps", "PATCH lwtp/", {"neighbours": 50})
    call("Add 1,000 tags", "POST tags/", {"names": [f"new {n}" for n in range(1000)]})
    call("Rename a tag", f"PATCH {_tag(RAREST)}", {"name": "renamed"})
    call("Order by doubt", "PATCH", {"work_order": "informative"})
    call("Pause a person", "POST standings/", {"username": PERSON, "standing": "paused"})
    call("Remove a person", "POST removals/", {"username": "person-8"})
    audit = call("Start an audit of 2,000", "POST audits/", {"size": 2000})
    call.page("quality/")
    call("Stop an audit", f"POST audits/{audit['id']}/stop/")
    _study(call)
    _webhook(call)
    job = call("Ask for training", "POST train/")
    call("Find duplicates", "POST duplicates/")
    _cancel_and_retry(call, job["id"])
    call("Delete the project", "DELETE")
    call("Restore the project", f"POST /deleted-projects/{SLUG}/restore/")


def _cancel_and_retry(call: "Caller", after: int) -> None:
    from tagloom.jobs.models import Job, State

    (job := Job.objects.filter(pk__gte=after).latest("pk")).state = State.FAILED
    job.save()
    call("Retry a job", f"POST /jobs/{job.pk}/retry/")
    call("Cancel a job", f"POST /jobs/{job.pk}/cancel/")


def _study(call: "Caller") -> None:
    from tagloom.studies.models import QUESTIONS

    plan = {"name": "Trial", "methods": ["local", "fused"], "minutes": 1}
    study = call("Start a study", "POST studies/", plan)["id"]
    for _ in plan["methods"]:
        image = call("Next in a study", "POST next/")["image"]["id"]
        work = {"positive": [COMMON], "active_ms": 60_000}
        call("Submit in a study", f"POST /images/{image}/submit/", work)
        call("Rate a method", "POST ratings/", dict.fromkeys(QUESTIONS, 3))
    call.page(f"studies/{study}/")
    call("Read a study", f"GET studies/{study}/")
    call("Close a study", f"POST studies/{study}/close/")


def _webhook(call: "Caller") -> None:
    """Its log is made up, so that nothing is called."""
    from tagloom.webhooks.models import Delivery

    asked = {"url": "https://example.org/hook", "events": ["model.trained"]}
    hook = call("Add a webhook", "POST webhooks/", asked)["id"]
    Delivery.objects.bulk_create(
        Delivery(webhook_id=hook, event="model.trained", body="{}", due_at=None, delivered=True)
        for _ in range(synthetic.project().revision.submissions)
    )
    call.page(f"webhooks/{hook}/")
    call.page("webhooks/")
    call("Read a webhook's log", f"GET webhooks/{hook}/deliveries/")
    call("Remove a webhook", f"DELETE webhooks/{hook}/")


def _change(call: "Caller", title: str, action: str, **body: Any) -> None:
    call(f"{title}: preview", "POST changes/preview/", {"action": action} | body)
    made = call(title, "POST changes/", {"action": action} | body)
    call(f"{title}: undo", f"POST changes/{made['id']}/undo/")


def rules(call: "Caller") -> None:
    _change(call, "Merge rare tags", "merge", tag=RAREST, into=RARE)
    _change(call, "Retire the commonest tag", "retire", tag=COMMON)
    call("Give a rare tag a parent", f"PATCH {_tag(RARE)}", {"parent": USUAL})
    group = {"name": "Rivals", "exclusive": True, "tags": [tag_name(400), tag_name(401)]}
    address = f"tag-groups/{call('Group rare tags', 'POST tag-groups/', group)['id']}/"
    call("Rename a group", f"PATCH {address}", {"name": "Others"})
    call("End a group", f"DELETE {address}")
    call("Exclude a person", "POST standings/", {"username": PERSON, "standing": "excluded"})
    call("Anonymise a person", "POST removals/", {"username": "person-8", "anonymise": True})
    call("Change the consensus", "PATCH", {"consensus": "majority"})


def changes(call: "Caller") -> None:
    gallery = {"gallery": "gallery-1"}
    _change(call, "Tag a gallery", "add_tag", tag=RARE, filter=gallery)
    _change(call, "Make a gallery gold", "make_gold", filter=gallery)
    _change(call, "Remove a usual tag", "remove_tag", tag=USUAL, filter={})
    _change(call, "Reopen by a usual tag", "reopen", filter={"tag": [USUAL]})
    _change(call, "Tag all", "add_tag", tag=RARE, filter={})
    call("Delete by a usual tag", "POST changes/", {"action": "delete", "filter": {"tag": [USUAL]}})
    call("Purge those", "POST purge-images/")
    call("Delete the project", "DELETE")
    call("Purge the project", f"POST /deleted-projects/{SLUG}/purge/")


def _store_originals() -> None:
    from django.core.files.storage import default_storage

    from tagloom.galleries.models import Picture

    for picture in Picture.objects.iterator():
        path = Path(default_storage.path(picture.file_name("original")))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_jpeg(picture.pk))


def exports(call: "Caller") -> None:
    from tagloom.exchange.exporting import FORMATS

    _store_originals()
    for title, options in {
        **{name: {"format": name} for name in FORMATS if name != "time-ranges"},  # no videos
        "each person's answers": {"answers": True},
        "a split": {"split": [80, 10, 10], "keep_together": "duplicates"},
        "the pictures": {"images": True},
        "guesses for the open images": {"machine_above": 0.5, "filter": {"state": "open"}},
    }.items():
        export = call(f"Export {title}", "POST exports/", options)["id"]
        call("Read an export", f"GET exports/{export}/")
        call("Delete an export", f"DELETE exports/{export}/")


def imports(call: "Caller") -> None:
    from django.core.files.uploadedfile import SimpleUploadedFile

    def pictures(first: int) -> dict[str, Any]:
        numbers = range(first, first + 50)
        files = [SimpleUploadedFile(f"0-{n}.jpg", _jpeg(-n)) for n in numbers]
        return {"files": files, "paths": [f"gallery-1/{each.name}" for each in files]}

    batch = call("Upload 50", "POST imports/", pictures(1) | {"more": True}, form=True)["id"]
    call("Upload 50 more", f"POST imports/{batch}/files/", pictures(51), form=True)
    call("Import them", f"POST imports/{batch}/start/")
    call("Read an import", f"GET imports/{batch}/")
    call.page("import/")
    table = call.scratch / "labels.csv"
    table.write_text(f"file,tags\ngallery-1/0-1.jpg,{RARE}\n")
    call.command("Import one label", "import", SLUG, "--labels", table)
    rows = synthetic.project().images.filter(finished=False).values_list("path", flat=True)
    table.write_text("file,tags\n" + "".join(f"{path},{RARE}|{USUAL}\n" for path in rows))
    call.command("Label the open images", "import", SLUG, "--labels", table)
    call.command("Label them again", "import", SLUG, "--labels", table)


def moving(call: "Caller") -> None:
    from tagloom.site.cleaning import clean

    _store_originals()
    call.command("Check", "check")
    call.command("Add an account", "adduser", "newcomer", "--token")
    call.command("Make a reset link", "password", "newcomer", "--link")
    call.time("Cleaning, job", clean)
    backup, archive = call.scratch / "backup.tar", call.scratch / "archive.zip"
    call.command("Back up", "backup", backup)
    restore = [Path(sys.executable).with_name("tagloom"), "restore", backup]
    elsewhere = os.environ | {"TAGLOOM_HOME": str(call.scratch / "restored")}
    call.time("Restore, command", lambda: subprocess.run(restore, env=elsewhere, check=True))
    call.command("Archive", "export", SLUG, "--format", "archive", "-o", archive)
    call.command("Unpack", "unpack", archive, "copy")
    with archive.open("rb") as file:
        call("Unpack an upload", "POST /archives/", {"file": file, "slug": "sent"}, form=True)


def crowd(call: "Caller") -> None:
    from tagloom.jobs.services import enqueue
    from tagloom.quality.weighing import weigh

    synthetic.add_opinions(synthetic.OVERLAP - 1)
    for title in ("Five opinions an image, first", "Five opinions an image, again"):
        enqueue(weigh, synthetic.project().pk)
        call.work(title)
    call.page("quality/")
    call.page("people/")


def learning(call: "Caller") -> None:
    from tagloom.jobs.kinds import Unwatched
    from tagloom.suggestions import propagation, suspicions, training

    project, unwatched = synthetic.project(), Unwatched()
    call("Submit", f"POST /images/{_ids(1, finished=False)[0]}/submit/", {"positive": [RARE]})
    call.time("Retraining, job", training.retrain.work, project, unwatched)
    call.time("Doubtful labels, job", suspicions.find_suspicions.work, project, unwatched)
    call.time("TagProp, job", propagation.train, project, "tagprop", unwatched)
    call("Leave out LWTP's regions", "PATCH lwtp/", {"local_weights": False})  # they need pixels
    call.time("LWTP, job", propagation.train, project, "lwtp", unwatched)


def evaluating(call: "Caller") -> None:
    from tagloom.suggestions import training

    # The seeded features stand, where the image model would be asked for its own.
    with patch.object(training, "describe"):
        for method in ("fused", "paper", "tagprop"):
            words = "evaluate", SLUG, "--method", method, "-o", call.scratch
            call.command(f"Evaluate {method}", *words)


_PARTS = tagging, managing, rules, changes, exports, imports, moving, crowd, learning, evaluating
PARTS = {part.__name__: part for part in _PARTS}
