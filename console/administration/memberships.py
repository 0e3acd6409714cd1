"""Reader groups, and the field by which people and keys join them."""

from typing import Any

from django import forms
from django.db.models import Prefetch
from django.http import HttpResponse

from console.pages import FormPage
from core import limits, staff
from core.actors import Capability
from core.models import ReaderGroup, User


def add_reader_groups(form: forms.Form, help_text: str) -> None:
    if names := ReaderGroup.objects.order_by("name").values_list("name", flat=True):
        form.fields["reader_groups"] = forms.MultipleChoiceField(
            choices=[(name, name) for name in names],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text=help_text,
        )


def reader_groups_of(user_id: int) -> list[str]:
    return list(ReaderGroup.objects.filter(group__user=user_id).values_list("name", flat=True))


class ReaderGroupForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARACTERS, help_text="Such as staff or trade.")


class ReaderGroups(FormPage):
    capability = Capability.ADMINISTER
    title = "Reader groups"
    template_name = "console/administration/reader_groups.html"
    form_class = ReaderGroupForm

    def content(self) -> dict[str, Any]:
        members = User.objects.filter(is_active=True, key__revoked_at=None).order_by("username")
        groups = ReaderGroup.objects.select_related("group").order_by("name")
        return {"rows": self.paged(groups.prefetch_related(Prefetch("group__user_set", members)))}

    def submit(self, form: forms.Form) -> HttpResponse:
        staff.create_reader_group(actor=self.actor, name=form.cleaned_data["name"])
        return self.done("The group is created. Share a collection with it next.")

    def do_delete(self) -> HttpResponse:
        staff.delete_reader_group(actor=self.actor, group_id=self.posted_id())
        return self.done("The group and its grants are deleted.")
