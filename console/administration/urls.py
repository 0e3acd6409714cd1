from django.urls import path

from console.navigation import Entry, Section
from console.records import Records
from core.actors import Capability

urlpatterns = [path("records/", Records.as_view(), name="records")]

section = Section(
    "Administration", entries=[Entry("All records", "database", "records", Capability.ADMINISTER)]
)
