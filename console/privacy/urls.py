from django.urls import path

from compliance.register import open_requests, overdue_requests
from console.navigation import Section, SidebarLink, Waiting
from console.privacy import audit_log, erasing, exports, people, register, retention
from core.actors import Capability

_PERSON = "people/<uuid:subject_id>/"
_CONVERSATION = f"{_PERSON}erase/<uuid:conversation_id>/"
_OFFICER = Capability.HANDLE_PRIVACY

urlpatterns = [
    path("people/", people.FindPerson.as_view(), name="people"),
    path(_PERSON, people.Person.as_view(), name="person"),
    path(f"{_PERSON}erase/", erasing.Erase.as_view(), name="erase"),
    path(_CONVERSATION, erasing.Erase.as_view(), name="erase"),
    path(f"{_CONVERSATION}<uuid:message_id>/", erasing.Erase.as_view(), name="erase"),
    path("requests/", register.Register.as_view(), name="privacy_requests"),
    path("requests/new/", register.NewRequest.as_view(), name="new_privacy_request"),
    path(
        "requests/new/<uuid:subject_id>/", register.NewRequest.as_view(), name="new_privacy_request"
    ),
    path("requests/<uuid:request_id>/", register.Request.as_view(), name="privacy_request"),
    path(
        "exports/<uuid:export_id>/archive/", exports.ExportArchive.as_view(), name="export_archive"
    ),
    path("erasures/", erasing.Erasures.as_view(), name="erasures"),
    path("erasures/<uuid:erasure_id>/", erasing.Receipt.as_view(), name="erasure"),
    path("erasures/<uuid:erasure_id>/file/", erasing.ReceiptFile.as_view(), name="erasure_file"),
    path("holds/", people.Holds.as_view(), name="holds"),
    path("retention/", retention.Retention.as_view(), name="retention"),
    path("audit/", audit_log.AuditLog.as_view(), name="audit"),
]

section = Section(
    "Privacy",
    entries=[
        SidebarLink("Privacy requests", "assignment", "privacy_requests", _OFFICER),
        SidebarLink("People", "shield_person", "people", _OFFICER),
        SidebarLink("Erasure receipts", "receipt_long", "erasures", _OFFICER),
        SidebarLink("Legal holds", "gavel", "holds", _OFFICER),
        SidebarLink("Retention", "auto_delete", "retention", _OFFICER),
        SidebarLink("Audit log", "history", "audit", _OFFICER),
    ],
    waiting=[
        Waiting(
            "Open privacy requests",
            lambda actor: open_requests().count(),
            "privacy_requests",
            _OFFICER,
        ),
        Waiting(
            "Overdue privacy requests",
            lambda actor: overdue_requests().count(),
            "privacy_requests",
            _OFFICER,
            query="show=overdue",
        ),
    ],
)
