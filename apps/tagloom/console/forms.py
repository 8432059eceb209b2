"""What the manager's forms have in common."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from rest_framework import serializers
from unfold import widgets

from tagloom.core.errors import explain
from tagloom.projects.vocabulary import clean_name

THEMED_WIDGETS = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.URLInput: widgets.UnfoldAdminTextInputWidget,
    forms.PasswordInput: widgets.UnfoldAdminPasswordWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
}


class Themed(forms.BaseForm):
    """Gives a form outside a ModelAdmin the admin's look."""

    template_name = "console/parts/form.html"
    folded: tuple[str, ...] = ()  # fields that few need, behind "More options"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            if themed := THEMED_WIDGETS.get(type(field.widget)):
                field.widget = themed(attrs=field.widget.attrs)
                if isinstance(field, forms.ChoiceField):
                    field.widget.choices = field.choices

    def folded_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.folded]

    def is_done_by(self, service: Callable[..., Any]) -> bool:
        """If the form is valid, call the service with its fields. What that refuses is shown."""
        if not self.is_valid():
            return False
        try:
            self.outcome = service(**self.cleaned_data)
        except (ValidationError, serializers.ValidationError) as error:
            self.add_error(None, explain(error))
        return self.is_valid()


class Lines(forms.CharField):
    """Names, one a line."""

    def __init__(self, rows: int = 6, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [clean_name(line) for line in super().clean(value).splitlines() if line.strip()]
