"""Trying a question against a version as if it were live."""

from typing import Any

from django import forms

from console.editors.audiences import grouped_choices, parties
from console.editors.versions import VersionPage
from core import limits
from core.errors import Conflict
from knowledge import access
from knowledge.access import Level
from knowledge.search import Search, preview_search


class QuestionForm(forms.Form):
    q = forms.CharField(label="Question", max_length=limits.QUERY_CHARACTERS)


class DraftSearch(VersionPage):
    template_name = "console/editors/search.html"

    def tab(self) -> dict[str, Any]:
        access.require(self.actor, Level.CHANGE, self.document)
        offered = {
            value: party
            for value, party in parties(self.actor).items()
            if party.grantee.type != "role"
        }
        form = QuestionForm(self.request.GET if "q" in self.request.GET else None)
        form.fields["audience"] = forms.ChoiceField(
            label="Search as",
            required=False,
            choices={"": "Me", **grouped_choices(offered.values())},
        )
        if not form.is_valid():
            return {"form": form}
        party = offered.get(form.cleaned_data["audience"])
        groups = [party.grantee.name] if party and party.grantee.type == "group" else None
        try:
            results = preview_search(
                **self.address,
                request=Search(form.cleaned_data["q"], limit=5, reader_groups=groups),
                audience=party.as_actor() if party else None,
            )
        except Conflict as error:
            form.add_error(None, error.detail)
            return {"form": form}
        ranks = (n for n, hit in enumerate(results.hits, 1) if hit.version_id == self.version.id)
        return {"form": form, "results": results, "rank": next(ranks, None)}
