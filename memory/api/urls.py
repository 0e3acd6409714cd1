from django.urls import path

from memory.api import agent_tasks, layers, memories, messages

urlpatterns = [
    path("messages", messages.Messages.as_view()),
    path("messages/query", messages.MessagesQuery.as_view()),
    path("messages/preview", messages.MessagesPreview.as_view()),
    path("memories", memories.Memories.as_view()),
    path("memories/query", memories.MemoriesQuery.as_view()),
    path("episodes", layers.EpisodeList.as_view()),
    path("log", layers.Log.as_view()),
    path("profile", layers.ProfileView.as_view()),
    path("entities", layers.EntityList.as_view()),
    path("entities/aliases", layers.EntityAliases.as_view()),
    path("subjects/merge", layers.SubjectMerging.as_view()),
    path("tasks", agent_tasks.TaskList.as_view()),
    path("tasks/<uuid:id>", agent_tasks.TaskView.as_view()),
    path("tasks/<uuid:id>/claim", agent_tasks.TaskClaim.as_view()),
    path("tasks/<uuid:id>/checkpoints", agent_tasks.TaskCheckpoints.as_view()),
    path("tasks/<uuid:id>/details", agent_tasks.TaskDetails.as_view()),
]
