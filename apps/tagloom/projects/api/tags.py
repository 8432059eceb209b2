from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.schema import Shape, documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.projects import tags
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Role, Tag, TagGroup
from tagloom.projects.vocabulary import MAX_TAGS


class Names(serializers.ListField):
    child = serializers.CharField()

    def to_representation(self, data: Any) -> list[str]:
        return [each.name for each in data.all()]


class TagDetails(KnownFieldsOnly, serializers.ModelSerializer[Tag]):
    aliases = Names(max_length=100)
    parent = serializers.CharField(allow_null=True, allow_blank=True)  # type: ignore[assignment]
    group = serializers.CharField(read_only=True, allow_null=True)
    merged_into = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Tag
        read_only_fields = ("proposed", "retired")
        fields = (
            *("id", "name", "description", "aliases", "parent"),
            *("group", "proposed", "retired", "merged_into"),
        )


class NewTags(KnownFieldsOnly):
    names = serializers.ListField(child=serializers.CharField(), max_length=MAX_TAGS)


class Added(Shape):
    added = serializers.IntegerField()


class Group(KnownFieldsOnly, serializers.ModelSerializer[TagGroup]):
    tags = Names(max_length=1000)

    class Meta:
        model = TagGroup
        fields = ("id", "name", "exclusive", "required", "tags")


class Tags(ProjectApi):
    readers = Role.ANNOTATOR

    @documented("list_tags", reply=TagDetails(many=True))
    def get(self, request: Request, slug: str) -> Response:
        rows = self.project.tags.select_related("parent", "group", "merged_into")
        return self.page(rows.prefetch_related("aliases"), TagDetails)

    @documented("add_tags", NewTags, Added, status=201)
    def post(self, request: Request, slug: str) -> Response:
        names = validated(NewTags, request.data)["names"]
        return Response({"added": tags.add_tags(self.project, names, self.user)}, status=201)


class OneTag(ProjectApi):
    @documented("change_tag", TagDetails, TagDetails)
    def patch(self, request: Request, slug: str, tag_id: int) -> Response:
        """Any change, even an empty one, also approves a proposed tag."""
        tag = get_object_or_404(self.project.tags, pk=tag_id)
        changes = validated(TagDetails, request.data, partial=True)
        tags.change_tag(tag, self.user, **{field: new or "" for field, new in changes.items()})
        return Response(TagDetails(tag).data)


class Groups(ProjectApi):
    readers = Role.ANNOTATOR

    @documented("list_tag_groups", reply=Group(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.tag_groups.prefetch_related("tags"), Group)

    @documented("create_tag_group", Group, Group, status=201)
    def post(self, request: Request, slug: str) -> Response:
        fields = validated(Group, request.data)
        names = fields.pop("tags")
        group = tags.save_group(TagGroup(project=self.project, **fields), names, self.user)
        return Response(Group(group).data, status=201)


class OneGroup(ProjectApi):
    @documented("change_tag_group", Group, Group)
    def patch(self, request: Request, slug: str, group_id: int) -> Response:
        group = get_object_or_404(self.project.tag_groups, pk=group_id)
        fields = validated(Group, request.data, partial=True)
        names = fields.pop("tags", None)
        vars(group).update(fields)
        return Response(Group(tags.save_group(group, names, self.user)).data)

    @documented("delete_tag_group")
    def delete(self, request: Request, slug: str, group_id: int) -> Response:
        tags.delete_group(get_object_or_404(self.project.tag_groups, pk=group_id), self.user)
        return Response(status=204)
