"""The tenant's rules for what becomes a memory, and for how long."""

from typing import Any

from django import forms
from django.http import HttpResponse

from console.pages import FormPage
from core.actors import Capability
from memory.models import LONGEST_DAYS, Memory, PromotionPolicy
from memory.policy import FIELDS, get_policy, set_policy

_BY_TYPE = ("expiry_days", "ignored_types")
_PLAIN = [name for name in FIELDS if name not in _BY_TYPE]
_LABELS = {
    "conversations_to_promote": "Conversations needed",
    "candidate_days": "Days that a candidate waits",
    "one_off_days": "Days that a one-off wish lasts",
    "half_life_days": "Half-life in days",
    "sensitive_claims_wait": "Sensitive claims wait for staff",
    "protect_verified": "Protect what staff verified",
}


class PromotionForm(forms.Form):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields |= forms.fields_for_model(PromotionPolicy, _PLAIN, labels=_LABELS)
        for kind, label in Memory.Type.choices:
            self.fields[f"keep_{kind}"] = forms.BooleanField(label=label, required=False)
            self.fields[f"days_{kind}"] = forms.IntegerField(
                required=False,
                min_value=1,
                max_value=LONGEST_DAYS,
                widget=forms.NumberInput({"placeholder": "Never", "aria-label": f"{label}: days"}),
            )

    def rules(self) -> list[forms.BoundField]:
        return [self[name] for name in _PLAIN]

    def types(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"keep_{kind}"], self[f"days_{kind}"]) for kind in Memory.Type.values]


class Promotion(FormPage):
    capability = Capability.ADMINISTER
    title = "Memory policy"
    template_name = "console/administration/promotion.html"
    form_class = PromotionForm

    def get_initial(self) -> dict[str, Any]:
        policy = get_policy(actor=self.actor)
        return {
            **{name: getattr(policy, name) for name in _PLAIN},
            **{f"keep_{kind}": kind not in policy.ignored_types for kind in Memory.Type.values},
            **{f"days_{kind}": days for kind, days in policy.expiry_days.items()},
        }

    def submit(self, form: forms.Form) -> HttpResponse:
        given, kinds = form.cleaned_data, Memory.Type.values
        set_policy(
            actor=self.actor,
            ignored_types=[kind for kind in kinds if not given[f"keep_{kind}"]],
            expiry_days={kind: days for kind in kinds if (days := given[f"days_{kind}"])},
            **{name: given[name] for name in _PLAIN},
        )
        return self.done("The policy is saved. It applies to what is said from now on.")
