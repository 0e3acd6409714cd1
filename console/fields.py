"""Form fields that several pages share."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone


class MomentField(forms.DateTimeField):
    def __init__(self, *, help_text: str = "", **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
        zone = f"Times are in {timezone.get_default_timezone_name()}."
        super().__init__(widget=widget, help_text=f"{help_text} {zone}".strip(), **options)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.Field):
    """Leaves each file to the service, so that one bad file does not refuse the rest."""

    widget = ManyFilesInput

    def to_python(self, value: Any) -> list[UploadedFile]:
        return list(value or [])
