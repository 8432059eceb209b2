from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.schema import documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.galleries.models import Gallery
from tagloom.galleries.planning import plan_gallery
from tagloom.galleries.views import Original
from tagloom.projects.apiview import ProjectApi


class Assignees(serializers.ListField):
    child = serializers.CharField()

    def get_attribute(self, instance: Any) -> list[str]:
        return [each.user.username for each in instance.assignments.all()]


class GalleryPlan(KnownFieldsOnly, serializers.ModelSerializer[Gallery]):
    priority = serializers.IntegerField(min_value=-100, max_value=100)
    assignees = Assignees(max_length=1000)

    class Meta:
        model = Gallery
        fields = ("id", "name", "priority", "assignees")
        read_only_fields = ("name",)


class Galleries(ProjectApi):
    @documented("list_galleries", reply=GalleryPlan(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.galleries.prefetch_related("assignments__user"), GalleryPlan)


class OneGallery(ProjectApi):
    @documented("plan_gallery", GalleryPlan, GalleryPlan)
    def patch(self, request: Request, slug: str, gallery_id: int) -> Response:
        gallery = get_object_or_404(self.project.galleries, pk=gallery_id)
        plan_gallery(gallery, self.user, **validated(GalleryPlan, request.data, partial=True))
        return Response(GalleryPlan(gallery).data)


urlpatterns = [
    path("projects/<slug:slug>/galleries/", Galleries.as_view()),
    path("projects/<slug:slug>/galleries/<int:gallery_id>/", OneGallery.as_view()),
    path("images/<int:image_id>/original/", Original.as_view(), name="api-original"),
]
