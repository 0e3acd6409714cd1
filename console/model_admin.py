"""The base of every ModelAdmin: one tenant's rows, for one capability, read-only."""

from typing import Any

from django.contrib.admin import RelatedOnlyFieldListFilter
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from unfold.admin import ModelAdmin

from console.middleware import actor_of
from core.actors import Capability


class TenantAdmin(ModelAdmin):
    """Changes belong to task pages, which call services."""

    capability = Capability.ADMINISTER
    tenant_lookup = "tenant_id"
    actions = None
    list_per_page = 50
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        return rows.filter(**{self.tenant_lookup: actor_of(request).tenant_id})

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        """A relation's choices come from visible rows: users and keys have no row policy."""
        relations = {field.name for field in self.opts.fields if field.is_relation}
        return [
            (spec, RelatedOnlyFieldListFilter) if spec in relations else spec
            for spec in super().get_list_filter(request)
        ]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django allows any column, so `?password__startswith=` would spell out a hidden one."""
        offered = {
            spec[0] if isinstance(spec, tuple) else getattr(spec, "parameter_name", spec)
            for spec in self.list_filter
        }
        named = lookup.split("__")[0] in offered
        return named and super().lookup_allowed(lookup, value, request)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return hasattr(request, "actor") and actor_of(request).can(self.capability)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """The audit log is the history. Django's would copy a row's text and outlive an erasure."""
        raise Http404
