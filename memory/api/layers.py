from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import LimitField, NameField, StrictSerializer, TimeField
from core.api.paging import PageQuery, page, page_of
from core.api.views import ApiView
from memory.actions.merging import merge_subjects
from memory.api.shapes import MemorySerializer
from memory.api.subjects import WithFields
from memory.entities.aliases import add_alias, entities_of, remove_alias
from memory.layers.cases import STATUSES, Case, cases_of, marked_text
from memory.layers.episodes import digests, episodes_of
from memory.layers.log import log_entries, months
from memory.layers.profile import ENTRIES_A_SECTION, SECTIONS, Profile, build_profile
from memory.layers.reading import reading_layer
from memory.models import EntityMention, Episode, Memory
from memory.visibility import with_evidence

_NOTHING: dict[str, Any] = {"results": [], "next": None}


class EpisodeQuoteSerializer(serializers.Serializer):
    message_id = serializers.CharField(source="message.external_id")
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    quote = serializers.CharField(source="text")
    status = serializers.ChoiceField(["active", "superseded", "expired"], help_text="Of its words.")


class EpisodeSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    conversation = serializers.CharField()
    project = serializers.CharField(allow_blank=True)
    started_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField()
    message_count = serializers.IntegerField()
    request = EpisodeQuoteSerializer(allow_null=True)
    answer = EpisodeQuoteSerializer(allow_null=True)
    outcome = serializers.ChoiceField(Episode.Outcome.values)
    mood = serializers.ChoiceField(Episode.Mood.values)
    memories = serializers.ListField(child=serializers.UUIDField(), source="memory_ids")
    text = serializers.CharField()


class LogLineSerializer(serializers.Serializer):
    text = serializers.CharField()
    episodes = serializers.ListField(child=serializers.UUIDField(), source="episode_ids")


class LogMonthSerializer(serializers.Serializer):
    month = serializers.CharField(help_text="YYYY-MM, in UTC.")
    conversations = serializers.IntegerField()
    outcomes = serializers.DictField(child=serializers.IntegerField())
    moods = serializers.DictField(child=serializers.IntegerField())
    lines = LogLineSerializer(many=True)
    text = serializers.CharField()


class ProfileSectionSerializer(serializers.Serializer):
    name = serializers.ChoiceField(list(SECTIONS))
    memories = MemorySerializer(many=True)
    omitted = serializers.IntegerField()


class ProfileSerializer(WithFields):
    sections = ProfileSectionSerializer(many=True)
    text = serializers.CharField(allow_blank=True)


class CaseSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(STATUSES, help_text="`quiet` after 60 days without a word.")
    asked = serializers.SerializerMethodField()
    tried = serializers.SerializerMethodField()
    next = serializers.SerializerMethodField()
    updated_at = serializers.DateTimeField()
    steps = MemorySerializer(many=True)

    def get_asked(self, case: Case) -> str:
        return marked_text(case.asked)

    def get_tried(self, case: Case) -> list[str]:
        return [marked_text(step) for step in case.tried]

    def get_next(self, case: Case) -> str | None:
        return marked_text(case.next) if case.next else None


class EntitySerializer(serializers.Serializer):
    name = serializers.CharField()
    aliases = serializers.ListField(child=serializers.CharField())
    memories = serializers.ListField(child=serializers.UUIDField(), source="memory_ids")


class MergeSerializer(serializers.Serializer):
    moved = serializers.DictField(child=serializers.IntegerField())
    joined_conversations = serializers.IntegerField()
    preview = serializers.BooleanField()


class LayerQuery(PageQuery):
    subject = NameField(required=False)
    project = NameField(default="", help_text="Adds what belongs to this project.")


class CaseQuery(LayerQuery):
    status = serializers.ChoiceField(STATUSES, required=False)


class EpisodeQuery(PageQuery):
    subject = NameField(required=False)
    conversation = NameField(required=False)
    project = NameField(required=False)
    outcome = serializers.ChoiceField(Episode.Outcome.values, required=False)
    mood = serializers.ChoiceField(Episode.Mood.values, required=False)
    since = TimeField(required=False)
    until = TimeField(required=False)


class ProfileQuery(StrictSerializer):
    subject = NameField(required=False)
    project = NameField(default="", help_text="Adds what holds only in this project.")
    limit = LimitField(default=ENTRIES_A_SECTION, help_text="For each section.")


class AliasQuery(StrictSerializer):
    subject = NameField(default=None)
    alias = NameField()


class NewAlias(AliasQuery):
    name = NameField(help_text="A name that the subject's memories already use.")


class NewMerge(StrictSerializer):
    source = NameField(help_text="The subject that is merged away.")  # type: ignore[assignment]
    target = NameField(help_text="The subject that remains. It is created if unknown.")
    preview = serializers.BooleanField(default=False)


class EpisodeList(ApiView):
    LOOKUPS = {
        "conversation": "conversation__name",
        "project": "conversation__project",
        "outcome": "outcome",
        "mood": "mood",
        "since": "ended_at__gte",
        "until": "started_at__lte",
    }

    @extend_schema(
        operation_id="episodes_list",
        parameters=[EpisodeQuery],
        responses=page_of(EpisodeSerializer),
    )
    def get(self, request: Request) -> Response:
        """List a subject's episodes, latest first."""
        params = self.params(EpisodeQuery)
        wanted = {lookup: params[name] for name, lookup in self.LOOKUPS.items() if name in params}
        with reading_layer(self.actor, params.get("subject"), "episodes") as person:
            if not person:
                return Response(_NOTHING)

            def present(rows: list[Episode]) -> Any:
                return EpisodeSerializer(digests(rows), many=True).data

            episodes = episodes_of(person.id).filter(**wanted)
            return Response(page(request, episodes, params, present, by="ended_at"))


class Log(ApiView):
    @extend_schema(
        operation_id="log_list", parameters=[LayerQuery], responses=page_of(LogMonthSerializer)
    )
    def get(self, request: Request) -> Response:
        """Read a subject's dated log of older episodes, latest month first."""
        params = self.params(LayerQuery)
        with reading_layer(self.actor, params.get("subject"), "log") as person:
            if not person:
                return Response(_NOTHING)

            def present(rows: list[Any]) -> Any:
                return LogMonthSerializer(
                    months(person.id, rows, params["project"]), many=True
                ).data

            entries = log_entries(person.id, params["project"])
            return Response(page(request, entries, params, present, by="month"))


class ProfileView(ApiView):
    @extend_schema(parameters=[ProfileQuery], responses=ProfileSerializer)
    def get(self, request: Request) -> Response:
        """Read what holds for a subject now."""
        params = self.params(ProfileQuery)
        with reading_layer(self.actor, params.pop("subject", None), "profile") as person:
            profile = build_profile(person.id, **params) if person else Profile([])
            shown = [memory for section in profile.sections for memory in section.memories]
            with_evidence(shown)
            return Response(ProfileSerializer(profile).data)


class CaseList(ApiView):
    @extend_schema(
        operation_id="cases_list", parameters=[CaseQuery], responses=page_of(CaseSerializer)
    )
    def get(self, request: Request) -> Response:
        """List the matters that a subject has raised, newest first."""
        params = self.params(CaseQuery)
        with reading_layer(self.actor, params.get("subject"), "cases") as person:
            if not person:
                return Response(_NOTHING)
            found = cases_of(person.id, project=params["project"])
            cases = {c.asked.id: c for c in found if params.get("status") in (None, c.status)}

            def present(rows: list[Memory]) -> Any:
                shown = [cases[row.id] for row in rows]
                with_evidence([step for case in shown for step in case.steps])
                return CaseSerializer(shown, many=True).data

            openings = Memory.objects.filter(id__in=cases).defer("claim")
            return Response(page(request, openings, params, present, by="stated_at"))


class EntityList(ApiView):
    @extend_schema(
        operation_id="entities_list", parameters=[LayerQuery], responses=page_of(EntitySerializer)
    )
    def get(self, request: Request) -> Response:
        """List the people, places and things that a subject's memories name."""
        params = self.params(LayerQuery)
        with reading_layer(self.actor, params.get("subject"), "entities") as person:
            if not person:
                return Response(_NOTHING)
            entities = {e.first_mention: e for e in entities_of(person.id, params["project"])}

            def present(rows: list[EntityMention]) -> Any:
                return EntitySerializer([entities[row.id] for row in rows], many=True).data

            firsts = EntityMention.objects.filter(id__in=entities)
            return Response(page(request, firsts, params, present))


class EntityAliases(ApiView):
    @extend_schema(request=NewAlias, responses={204: None})
    def post(self, request: Request) -> Response:
        """Give an entity another name."""
        add_alias(actor=self.actor, **self.body(NewAlias))
        return Response(status=204)

    @extend_schema(parameters=[AliasQuery], responses={204: None})
    def delete(self, request: Request) -> Response:
        """Take a name away from an entity."""
        remove_alias(actor=self.actor, **self.params(AliasQuery))
        return Response(status=204)


class SubjectMerging(ApiView):
    @extend_schema(request=NewMerge, responses=MergeSerializer)
    def post(self, request: Request) -> Response:
        """Make two subjects one, or preview what that would move."""
        return Response(
            MergeSerializer(merge_subjects(actor=self.actor, **self.body(NewMerge))).data
        )
