from django.urls import path

from memory.api import memories, messages

urlpatterns = [
    path("messages", messages.Messages.as_view()),
    path("messages/query", messages.MessagesQuery.as_view()),
    path("messages/preview", messages.MessagesPreview.as_view()),
    path("memories", memories.Memories.as_view()),
    path("memories/query", memories.MemoriesQuery.as_view()),
]
