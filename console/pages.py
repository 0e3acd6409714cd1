"""The bases of task pages. A page reads, calls a service, and says what happened."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Page as ListPage
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.generic import TemplateView
from django.views.generic.edit import FormMixin

from console.middleware import StaffRequest
from core.actors import Actor, Capability
from core.errors import Forbidden, Invalid, KithbaseError

Row = TypeVar("Row")


class Page(TemplateView):
    """A button named `action` with the value `pin` calls the page's `do_pin()`."""

    # None opens the page to all staff.
    capability: ClassVar[Capability | None]
    title = ""
    request: StaffRequest

    @property
    def actor(self) -> Actor:
        return self.request.actor

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if self.capability:
            self.actor.require(self.capability)
        if any("\0" in value for _, values in request.GET.lists() for value in values):
            raise Invalid("The address holds a null character.")
        return super().dispatch(request, *args, **kwargs)

    def content(self) -> dict[str, Any]:
        """What the template shows. It may hold a `title`."""
        return {}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        can = {capability.name.lower(): self.actor.can(capability) for capability in Capability}
        frame = admin.site.each_context(self.request) | {"title": self.title, "can": can}
        return frame | super().get_context_data(**kwargs) | self.content()

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        handler = getattr(self, f"do_{request.POST.get('action')}", None)
        if not handler:
            raise Invalid("This page has no such action.")
        return handler()

    def done(self, notice: str, to: str = "") -> HttpResponse:
        messages.success(self.request, notice)
        return redirect(to or self.request.get_full_path())

    def posted_id(self, name: str = "id") -> UUID:
        try:
            return UUID(self.request.POST.get(name, ""))
        except ValueError:
            raise Invalid("The form is incomplete. Reload the page and try again.") from None

    def valid(self, form: forms.BaseForm) -> dict[str, Any]:
        """The values of a small form whose errors can be a notice."""
        for name, errors in form.errors.items():
            label = f"{form[name].label}: " if name in form.fields else ""
            raise Invalid(f"{label}{errors[0]}")
        return form.cleaned_data

    def paged(self, rows: QuerySet[Any] | Sequence[Row], size: int = 50) -> ListPage[Any]:
        return Paginator(rows, size).get_page(self.request.GET.get("page"))


class FormPage(FormMixin[Any], Page):
    """A service's refusal appears beside its field, and what was typed stays."""

    template_name = "console/form_page.html"
    submit_label = "Save"

    def submit(self, form: Any) -> HttpResponse:
        raise NotImplementedError

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if "action" in request.POST:
            return super().post(request, *args, **kwargs)
        form = self.get_form()
        if form.is_valid():
            try:
                with transaction.atomic():
                    return self.submit(form)
            except KithbaseError as error:
                if isinstance(error, Forbidden) and error.field not in form.fields:
                    raise
                self.refused(form, error)
        return self.form_invalid(form)

    def refused(self, form: forms.BaseForm, error: KithbaseError) -> None:
        form.add_error(error.field if error.field in form.fields else None, error.detail)
