from functools import partial

from django.urls import path

from console.editors import collections, library, sources, uploading, versions, writing
from console.editors.searching import DraftSearch
from console.editors.settings import DocumentSettings
from console.editors.sharing import DocumentAccess
from console.editors.unanswered import Unanswered, count_unanswered
from console.editors.usage import Conversations
from console.navigation import Section, SidebarLink, Waiting
from core.actors import Actor, Capability

_DOCUMENT = "documents/<uuid:document_id>/"
_VERSION = f"{_DOCUMENT}versions/<int:number>/"
_EDIT = Capability.EDIT_DOCUMENTS

urlpatterns = [
    path("documents/", library.Library.as_view(), name="documents"),
    path("documents/new/", writing.NewDocument.as_view(), name="document_new"),
    path("documents/upload/", uploading.Upload.as_view(), name="upload"),
    path(_DOCUMENT, versions.LatestVersion.as_view(), name="document"),
    path(f"{_DOCUMENT}edit/", writing.EditDocument.as_view(), name="document_edit"),
    path(_VERSION, versions.Text.as_view(), name="version"),
    path(f"{_VERSION}passages/", versions.Passages.as_view(), name="version_passages"),
    path(f"{_VERSION}changes/", versions.Changes.as_view(), name="version_changes"),
    path(f"{_VERSION}search/", DraftSearch.as_view(), name="version_search"),
    path(f"{_VERSION}conversations/", Conversations.as_view(), name="version_conversations"),
    path(f"{_VERSION}access/", DocumentAccess.as_view(), name="version_access"),
    path(f"{_VERSION}settings/", DocumentSettings.as_view(), name="version_settings"),
    path(f"{_VERSION}original/", versions.Original.as_view(), name="version_original"),
    path("collections/", collections.Collections.as_view(), name="collections"),
    path(
        "collections/<uuid:collection_id>/", collections.CollectionPage.as_view(), name="collection"
    ),
    path("sources/", sources.Sources.as_view(), name="sources"),
    path("sources/new/", sources.NewSource.as_view(), name="source_new"),
    path("sources/<uuid:source_id>/", sources.LastRun.as_view(), name="source"),
    path("sources/<uuid:source_id>/settings/", sources.Settings.as_view(), name="source_settings"),
    path("unanswered/", Unanswered.as_view(), name="unanswered"),
]


def _count(view: str, actor: Actor) -> int:
    return library.documents_in(actor, view).count()


section = Section(
    "Knowledge",
    entries=[
        SidebarLink("Documents", "description", "documents", _EDIT),
        SidebarLink("Collections", "folder", "collections", _EDIT),
        SidebarLink("Sources", "sync", "sources", _EDIT),
        SidebarLink("Unanswered questions", "help", "unanswered", _EDIT),
    ],
    waiting=[
        *(
            Waiting(label, partial(_count, view), "documents", _EDIT, f"show={view}")
            for view, label in [
                ("draft", "Drafts"),
                ("in_review", "Documents in review"),
                ("undoing", "Schedules that undo a change"),
                ("failed", "Documents that failed"),
                ("due", "Past review date"),
            ]
        ),
        Waiting("Sources that failed", sources.count_failed, "sources", _EDIT),
        Waiting("Unanswered questions", count_unanswered, "unanswered", _EDIT),
    ],
)
