"""One turn, as an agent would send it. Nothing is remembered and no trace is left."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.utils import timezone

from console.administration.memberships import add_reader_groups
from console.pages import FormPage
from core import audit, limits
from core.actors import Capability
from core.errors import Conflict, Unavailable
from core.keys import actor_for_key
from core.models import ApiKey
from memory.actions.previewing import preview_messages
from memory.models import Subject
from memory.subjects import find_subject
from routing.context import build_context
from routing.router.decision import ROUTES
from routing.types import Ask

_SUGGESTED_CUSTOMERS = 50
# Stands in when no customer is chosen, to show what a newcomer's message would leave.
_NEWCOMER = "playground newcomer"


class TurnForm(forms.Form):
    subject = forms.CharField(
        label="Customer",
        required=False,
        max_length=limits.NAME_CHARACTERS,
        widget=forms.TextInput(
            {"list": "customers", "placeholder": "A new customer", "autocomplete": "off"}
        ),
    )
    query = forms.CharField(
        label="Message",
        max_length=limits.QUERY_CHARACTERS,
        widget=forms.Textarea({"rows": 3, "placeholder": "Can I still return my order?"}),
    )
    key = forms.ModelChoiceField(
        ApiKey.objects.none(),
        label="Ask as",
        required=False,
        empty_label="Me, with every document",
        help_text="A key brings its own grants and routing policy.",
    )
    route = forms.ChoiceField(choices={route: route for route in ("auto", *ROUTES)}, initial="auto")
    project = forms.CharField(required=False, max_length=limits.NAME_CHARACTERS)
    max_tokens = forms.IntegerField(label="Token budget", required=False, min_value=1)

    def options(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("subject", "query")]

    def has_options(self) -> bool:
        return self.is_bound and any(field.name in self.changed_data for field in self.options())


class Playground(FormPage):
    capability = Capability.ADMINISTER
    title = "Playground"
    template_name = "console/administration/playground.html"
    form_class = TurnForm
    reading_actions = ("",)
    edits_stored_values = False

    def get_initial(self) -> dict[str, Any]:
        return {"subject": self.request.GET.get("subject", "")}

    def get_form(self, form_class: Any = None) -> forms.Form:
        form = super().get_form()
        form.fields["key"].queryset = ApiKey.objects.filter(
            Q(expires_at=None) | Q(expires_at__gt=timezone.now()),
            tenant_id=self.actor.tenant_id,
            role__in=["agent", "admin"],
            revoked_at=None,
        ).order_by("name")
        add_reader_groups(form, "Only documents that these groups may read.")
        return form

    def content(self) -> dict[str, Any]:
        newest = Subject.objects.filter(erasing=False).order_by("-created_at")
        return {"customers": newest[:_SUGGESTED_CUSTOMERS]}

    def submit(self, form: forms.Form) -> HttpResponse:
        given = form.cleaned_data
        caller = actor_for_key(given["key"]) if given["key"] else self.actor
        name = caller.optional_subject(given["subject"])
        customer = find_subject(self.actor.tenant_id, name) if name else None
        ask = Ask(
            given["query"],
            subject=name,
            project=given["project"],
            route=given["route"],
            max_tokens=given["max_tokens"],
            reader_groups=given.get("reader_groups") or None,
        )
        result = build_context(actor=caller, ask=ask, trace=False)
        if customer and given["key"]:
            audit.record(actor=self.actor, action="context.read", subject_id=customer.id)
        found = {
            "result": result,
            "unknown_customer": name and not customer,
            "left_out": [each for each in result.candidates if not each.supplied],
        }
        return self.render_to_response(
            self.get_context_data(form=form, **found, **self._remembered(ask))
        )

    def _remembered(self, ask: Ask) -> dict[str, Any]:
        try:
            previews = preview_messages(
                actor=self.actor,
                subject=ask.subject or _NEWCOMER,
                messages=[{"role": "user", "content": ask.query}],
                project=ask.project,
            )
        except (Conflict, Unavailable) as error:
            return {"not_read": error.detail}
        return {
            "previews": [
                (each, each.message.content[each.outcome.start : each.outcome.end])
                for each in previews
            ]
        }
