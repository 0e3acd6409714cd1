from django.urls import path

from integrations.api import files, store

urlpatterns = [
    path("store/put", store.Put.as_view()),
    path("store/get", store.Get.as_view()),
    path("store/search", store.Search.as_view()),
    path("store/delete", store.Delete.as_view()),
    path("store/namespaces", store.Namespaces.as_view()),
    path("memory-files", files.FileList.as_view()),
    path("memory-files/history", files.FileHistory.as_view()),
    *(path(f"memory-files/{name}", view.as_view()) for name, view in files.COMMANDS.items()),
]
