from django.urls import path

from routing.api import context, policies, traces

urlpatterns = [
    path("context", context.ContextView.as_view()),
    path("traces", traces.TraceList.as_view()),
    path("traces/<uuid:id>", traces.TraceDetail.as_view()),
    path("traces/<uuid:id>/feedback", traces.TraceFeedback.as_view()),
    path("feedback", traces.FeedbackList.as_view()),
    path("feedback/<uuid:id>/resolve", traces.FeedbackResolve.as_view()),
    path("routing-policies", policies.PolicyList.as_view()),
    path("routing-policies/<uuid:id>", policies.PolicyDetail.as_view()),
]
