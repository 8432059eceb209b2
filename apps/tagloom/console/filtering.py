"""The form that chooses images, on every page that has one."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from tagloom.annotations.filters import State
from tagloom.exchange.tag_lists import split_tags
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import vocabulary_at

LISTED = 1000  # names that an input offers


def _text(label: str, offers: str) -> forms.CharField:
    widget = forms.TextInput({"list": offers, "autocomplete": "off", "class": "plain"})
    return forms.CharField(label=label, required=False, max_length=2000, widget=widget)


def _percent(label: str) -> forms.IntegerField:
    widget = forms.NumberInput({"class": "plain"})
    return forms.IntegerField(
        label=label, required=False, min_value=0, max_value=100, widget=widget
    )


class FilterForm(forms.Form):
    tag = _text("All of the tags", "tag-names")
    any_tag = _text("Any of", "tag-names")
    not_tag = _text("None of", "tag-names")
    gallery = _text("Gallery", "gallery-names")
    annotator = _text("Submitted by", "member-names")
    state = forms.ChoiceField(
        choices=[("", "Any"), *State.choices],
        required=False,
        widget=forms.Select({"class": "plain"}),
    )
    min_confidence = _percent("Confidence from, %")
    max_confidence = _percent("Up to, %")

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(data, label_suffix="", auto_id="filter-%s")
        self.project = project

    def clean(self) -> dict[str, Any]:
        """As `annotations.filters` takes it."""
        chosen = {
            name: value for name, value in self.cleaned_data.items() if value not in ("", None)
        }
        for name in chosen.keys() & {"tag", "any_tag", "not_tag"}:
            chosen[name] = self._tags(chosen[name])
        for name in chosen.keys() & {"min_confidence", "max_confidence"}:
            chosen[name] /= 100
        return chosen

    def _tags(self, text: str) -> list[str]:
        vocabulary = vocabulary_at(self.project.revision)
        names = [text] if text in vocabulary else split_tags(text, ",")
        if len(names) > 50:
            raise ValidationError("Name 50 tags at most.")
        return [vocabulary.names[vocabulary.column_of(name)] for name in names]

    def offers(self) -> dict[str, Any]:
        project = self.project
        return {
            "tag-names": tag_names(project),
            "gallery-names": [
                n or "/" for n in project.galleries.values_list("name", flat=True)[:LISTED]
            ],
            "member-names": project.memberships.values_list("user__username", flat=True)[:LISTED],
        }


def tag_names(project: Project) -> list[str]:
    vocabulary = vocabulary_at(project.revision)
    return sorted(vocabulary.names[at] for at in vocabulary.columns_in_use())[: 2 * LISTED]
