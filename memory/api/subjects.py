from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.actors import Capability
from core.api.fields import NameField, StrictSerializer
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from core.errors import Invalid
from core.isolation import all_subjects_transaction, subject_transaction
from memory.actions.fields import set_fields
from memory.api.queries import NextPageQuery, answer_query
from memory.layers.profile import build_profile
from memory.models import Memory, Subject
from memory.subjects import called
from memory.visibility import note_reading, subjects_for


class GivenValueSerializer(serializers.Serializer):
    value = serializers.CharField()
    origin = serializers.ChoiceField(Memory.Origin.values)
    memory = serializers.UUIDField(source="id")
    updated_at = serializers.DateTimeField(source="affirmed_at")


class FieldValueSerializer(serializers.Serializer):
    value = serializers.CharField(source="memory.value")
    origin = serializers.ChoiceField(Memory.Origin.values, source="memory.origin")
    memory = serializers.UUIDField(source="memory.id", help_text="It has the evidence and history.")
    updated_at = serializers.DateTimeField(source="memory.affirmed_at")
    differs = GivenValueSerializer(
        allow_null=True, help_text="What a chat said, if that is not the CRM's value."
    )


class WithFields(serializers.Serializer):
    """A serializer cannot declare `fields` as an attribute, since it has its own of that name."""

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "fields": self.fields_field()}

    def fields_field(self) -> serializers.Field:
        return serializers.DictField(child=FieldValueSerializer())


class SubjectRequest(WithFields, StrictSerializer):
    subject = NameField()
    name = NameField(required=False)
    email = NameField(required=False)

    def fields_field(self) -> serializers.Field:
        value = serializers.CharField(allow_null=True, allow_blank=True)
        return serializers.DictField(child=value, required=False, help_text="Null removes one.")


class SubjectSerializer(WithFields):
    subject = serializers.CharField()
    name = serializers.CharField(allow_blank=True)
    email = serializers.CharField(allow_blank=True)


class ListedSubjectSerializer(serializers.Serializer):
    subject = serializers.CharField(source="name")
    aliases = serializers.SerializerMethodField(help_text="The ids of records merged into it.")
    name = serializers.CharField(source="display_name", allow_blank=True)
    email = serializers.CharField(allow_blank=True)
    opted_out = serializers.BooleanField()
    restricted = serializers.BooleanField()
    created_at = serializers.DateTimeField()

    def get_aliases(self, person: Subject) -> list[str]:
        return sorted(each.name for each in person.names.all() if each.name != person.name)


class SubjectQuery(PageQuery):
    q = NameField(default="", allow_blank=True, help_text="Words of an id, a name or an email.")


def _list(view: ApiView, params: dict[str, Any]) -> Response:
    view.actor.require(Capability.HANDLE_PRIVACY)

    def present(people: list[Subject]) -> Any:
        note_reading(view.actor, "subject.list", *(person.id for person in people))
        return ListedSubjectSerializer(people, many=True).data

    with all_subjects_transaction(view.actor.tenant_id):
        people = subjects_for(view.actor).filter(called(params["q"])).prefetch_related("names")
        return Response(page(view.request, people, params, present))


class SubjectsQuery(ApiView):
    writes = False

    @extend_schema(
        operation_id="subjects_query",
        request=SubjectQuery,
        responses=page_of(ListedSubjectSerializer),
    )
    def post(self, request: Request) -> Response:
        """The same as `GET /subjects`, with `q` kept out of the address."""
        return answer_query(self, SubjectQuery, _list)

    @extend_schema(
        operation_id="subjects_query_next",
        parameters=[NextPageQuery],
        responses=page_of(ListedSubjectSerializer),
    )
    def get(self, request: Request) -> Response:
        """The next page of a query."""
        return answer_query(self, SubjectQuery, _list)


class Subjects(ApiView):
    @extend_schema(
        operation_id="subjects_list",
        parameters=[SubjectQuery],
        responses=page_of(ListedSubjectSerializer),
    )
    def get(self, request: Request) -> Response:
        """List the tenant's people, for `admin` and `privacy` keys."""
        return _list(self, self.params(SubjectQuery))

    @extend_schema(operation_id="subjects_set", request=SubjectRequest, responses=SubjectSerializer)
    def post(self, request: Request) -> Response:
        """Create or update a person, with fields from a system of record."""
        body = self.body(SubjectRequest)
        fields = body.get("fields", {})
        for name in body.keys() & {"name", "email"}:
            if fields.setdefault(name, body[name]) != body[name]:
                raise Invalid(f"`{name}` and `fields.{name}` differ. Give one.", field=name)
        person = set_fields(actor=self.actor, subject=body["subject"], fields=fields)
        with subject_transaction(person.tenant_id, person.id):
            shown = {"subject": body["subject"], "name": person.display_name, "email": person.email}
            shown["fields"] = build_profile(person.id).fields
        return Response(SubjectSerializer(shown).data)
