from django.urls import path

from core.api import jobs

urlpatterns = [
    path("jobs", jobs.JobList.as_view()),
    path("jobs/<uuid:id>", jobs.JobDetail.as_view()),
    path("jobs/<uuid:id>/retry", jobs.JobRetry.as_view()),
    path("status", jobs.Status.as_view()),
]
