"""One image: its results, every answer to it, and why the models propose what they do."""

import base64
import io

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from PIL import Image as Pillow

from tagloom.annotations.ballots import read_decisions
from tagloom.annotations.decisions import decide, withdraw
from tagloom.annotations.history import history_of
from tagloom.annotations.results import full_results
from tagloom.console.filtering import tag_names
from tagloom.console.pages.base import for_manager, page, telling
from tagloom.engine.arrays import Floats
from tagloom.galleries.models import Image
from tagloom.projects.models import PreannotationMethod, Project
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.suggestions.explanations import explain_guesses
from tagloom.users.authentication import signed_in


@for_manager
def image_page(request: HttpRequest, project: Project, image_id: int) -> HttpResponse:
    image = get_object_or_404(
        Image.with_deleted.select_related("gallery"), project=project, pk=image_id
    )
    image.project, method = project, request.GET.get("method", "")
    method = method if method in PreannotationMethod.values else project.preannotation_method
    results, vocabulary = full_results([image.pk])[image.pk], current_vocabulary(project.pk)
    names, decided = vocabulary.names_by_id, read_decisions([image.pk], vocabulary.rules)[image.pk]
    explanations = [
        (
            each,
            [(carrier, carrier.region and _veil(carrier.region.mask)) for carrier in each.carriers],
        )
        for each in explain_guesses(image, method)
    ]
    return page(
        request,
        "image",
        f"Image {image.path}",  # the theme would capitalise a bare path
        project=project,
        image=image,
        results=sorted(
            ((names[tag_id], result, tag_id in decided) for tag_id, result in results.items()),
            key=lambda row: (not row[1].present, row[0]),
        ),
        submissions=image.submissions.select_related("user").order_by("pk"),
        flags=image.flags.select_related("user").order_by("pk"),
        history=history_of(image)[::-1],
        offers={"tag-names": tag_names(project)},
        method=method,
        methods=PreannotationMethod.choices,
        explanations=explanations,
    )


@require_POST
@for_manager
def decide_tag(request: HttpRequest, project: Project, image_id: int) -> HttpResponse:
    image, word = get_object_or_404(project.images, pk=image_id), request.POST.get("value")
    with telling(request, "The image's tags are changed."):
        vocabulary = current_vocabulary(project.pk)
        tag_id = vocabulary.id_in_use(request.POST.get("tag", ""))
        if word in ("yes", "no"):
            decide(project.pk, [image.pk], {tag_id: word == "yes"}, signed_in(request))
        else:
            same = [tag_id, *vocabulary.rules.merged_into(tag_id)]
            withdraw(project.pk, image.decisions.filter(tag__in=same))
    return redirect("admin:image", project.slug, image.pk)


def _veil(mask: Floats) -> str:
    """A data URL for a picture that darkens everything outside the region."""
    darkness = 215 * (1 - mask / max(float(mask.max()), 1e-6))
    veil = Pillow.fromarray(np.dstack([np.zeros_like(darkness), darkness]).astype(np.uint8))
    content = io.BytesIO()
    veil.save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
