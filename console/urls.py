from importlib import import_module

from django.contrib import admin
from django.urls import path

from console.navigation import AREAS
from console.records import register_remaining_models

# An area may register admins of its own, which come first.
for area in AREAS:
    import_module(f"console.{area}.urls")
register_remaining_models(admin.site)

urlpatterns = [path("", admin.site.urls)]
