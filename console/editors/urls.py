from django.urls import URLPattern

from console.navigation import Section

urlpatterns: list[URLPattern] = []
section = Section("Knowledge", entries=[])
