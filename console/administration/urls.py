from django.urls import path

from console.administration import jobs, keys, people, routing, webhooks
from console.administration.memberships import ReaderGroups
from console.administration.playground import Playground
from console.administration.promotion import Promotion
from console.administration.rereading import Rereading
from console.administration.sign_in import SignInSettings
from console.administration.tenant import TenantSettings
from console.navigation import Section, SidebarLink, Waiting
from console.records import Records
from core.actors import Capability

_ADMINISTER = Capability.ADMINISTER

urlpatterns = [
    path("playground/", Playground.as_view(), name="playground"),
    path("keys/", keys.Keys.as_view(), name="keys"),
    path("keys/new/", keys.NewKey.as_view(), name="key_new"),
    path("keys/<uuid:key_id>/", keys.EditKey.as_view(), name="key"),
    path("staff/", people.People.as_view(), name="staff"),
    path("staff/new/", people.NewPerson.as_view(), name="staff_new"),
    path("staff/<int:user_id>/", people.EditPerson.as_view(), name="staff_member"),
    path("staff/groups/", ReaderGroups.as_view(), name="reader_groups"),
    path("staff/sign-in/", SignInSettings.as_view(), name="sign_in"),
    path("policies/", Promotion.as_view(), name="promotion"),
    path("policies/reread/", Rereading.as_view(), name="rereading"),
    path("policies/routing/", routing.RoutingPolicies.as_view(), name="routing_policies"),
    path("policies/routing/new/", routing.RoutingPolicyPage.as_view(), name="routing_policy_new"),
    path(
        "policies/routing/<uuid:policy_id>/",
        routing.RoutingPolicyPage.as_view(),
        name="routing_policy",
    ),
    path("webhooks/", webhooks.Webhooks.as_view(), name="webhooks"),
    path("webhooks/new/", webhooks.NewWebhook.as_view(), name="webhook_new"),
    path("webhooks/<uuid:webhook_id>/", webhooks.Deliveries.as_view(), name="webhook"),
    path(
        "webhooks/<uuid:webhook_id>/events/",
        webhooks.WebhookEvents.as_view(),
        name="webhook_events",
    ),
    path("jobs/", jobs.FailedJobs.as_view(), name="jobs"),
    path("settings/", TenantSettings.as_view(), name="tenant"),
    path("records/", Records.as_view(), name="records"),
]

section = Section(
    "Administration",
    entries=[
        SidebarLink("Playground", "science", "playground", _ADMINISTER),
        SidebarLink("API keys", "key", "keys", _ADMINISTER),
        SidebarLink("Staff and groups", "badge", "staff", _ADMINISTER),
        SidebarLink("Policies", "rule", "promotion", _ADMINISTER),
        SidebarLink("Webhooks", "webhook", "webhooks", _ADMINISTER),
        SidebarLink("Failed jobs", "error", "jobs", _ADMINISTER),
        SidebarLink("Settings", "settings", "tenant", _ADMINISTER),
        SidebarLink("All records", "database", "records", _ADMINISTER),
    ],
    waiting=[
        Waiting("Failed jobs", lambda actor: jobs.failed_jobs(actor).count(), "jobs", _ADMINISTER),
        Waiting("Failed webhook deliveries", webhooks.count_failed, "webhooks", _ADMINISTER),
    ],
)
