"""A project's images, and why the models propose what they do for one."""

import base64
import io

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from PIL import Image as Pillow

from tagloom.annotations.results import names_with, results_of
from tagloom.console.pages import for_manager, page
from tagloom.engine.arrays import Floats
from tagloom.projects.models import PreannotationMethod, Project, Revision
from tagloom.projects.vocabulary import vocabulary_at

PAGE_SIZE = 48


@for_manager
def image_list(request: HttpRequest, project: Project) -> HttpResponse:
    images = project.images.order_by("gallery_id", "position")
    state = request.GET.get("state")
    if state in ("open", "finished"):
        images = images.filter(finished=state == "finished")
    shown = Paginator(images, PAGE_SIZE).get_page(request.GET.get("page"))
    results = results_of([image.pk for image in shown])
    vocabulary = vocabulary_at(Revision.read(project.pk))
    rows = [(image, names_with(True, results[image.pk], vocabulary)) for image in shown]
    return page(request, "images", "Images", project=project, shown=shown, rows=rows, state=state)


@for_manager
def image_page(request: HttpRequest, project: Project, image_id: int) -> HttpResponse:
    from tagloom.suggestions.explanations import explain_guesses  # it brings in OpenCV

    image = get_object_or_404(project.images, pk=image_id)
    method = request.GET.get("method", "")
    method = method if method in PreannotationMethod.values else project.preannotation_method
    results = results_of([image.pk])[image.pk]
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
        image.path,
        project=project,
        image=image,
        tags=names_with(True, results, vocabulary_at(Revision.read(project.pk))),
        method=method,
        methods=PreannotationMethod.choices,
        explanations=explanations,
    )


def _veil(mask: Floats) -> str:
    """A data URL for a picture that darkens everything outside the region."""
    darkness = 215 * (1 - mask / max(float(mask.max()), 1e-6))
    veil = Pillow.fromarray(np.dstack([np.zeros_like(darkness), darkness]).astype(np.uint8))
    content = io.BytesIO()
    veil.save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
