from django.urls import path

from compliance.api import records, register, rights

urlpatterns = [
    path("exports", rights.Exports.as_view()),
    path("exports/<uuid:id>", rights.ExportDetail.as_view()),
    path("exports/<uuid:id>/archive", rights.ExportArchive.as_view()),
    path("erasures", rights.Erasures.as_view()),
    path("erasures/preview", rights.ErasurePreview.as_view()),
    path("erasures/<uuid:id>", rights.ErasureDetail.as_view()),
    path("privacy/requests", register.PrivacyRequests.as_view()),
    path("privacy/requests/<uuid:id>", register.PrivacyRequestDetail.as_view()),
    path("privacy/state", register.PrivacyState.as_view()),
    path("holds", register.Holds.as_view()),
    path("holds/<uuid:id>/release", register.HoldRelease.as_view()),
    path("retention", records.Retention.as_view()),
    path("retention/runs", records.RetentionRuns.as_view()),
    path("audit", records.Audit.as_view()),
]
