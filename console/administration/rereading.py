"""Read stored conversations again with today's reader: a preview, the start, and progress."""

from typing import Any

from django.db.models import Count
from django.http import HttpResponse

from console.pages import Page
from core import audit
from core.actors import Capability
from core.models import Job
from memory.models import Subject
from memory.rereading import latest_run, reread_person, start_run

# A preview is read while the page waits, so it is of a few people with short histories.
_PREVIEWED_PEOPLE, _PREVIEWED_MESSAGES, _LOOKED_AT = 3, 120, 200


class Rereading(Page):
    capability = Capability.ADMINISTER
    title = "Read conversations again"
    template_name = "console/administration/rereading.html"
    reading_actions = ("preview",)

    def content(self) -> dict[str, Any]:
        job, progress = latest_run(actor=self.actor) or (None, None)
        is_running = job and job.status in (Job.Status.QUEUED, Job.Status.RUNNING)
        return {"job": job, "progress": progress, "is_running": is_running}

    def do_preview(self) -> HttpResponse:
        people = Subject.objects.filter(erasing=False, restricted=False, opted_out=False)
        oldest = people.order_by("created_at")[:_LOOKED_AT]
        sized = Subject.objects.filter(id__in=oldest).annotate(size=Count("messages"))
        sample = sized.filter(size__range=(1, _PREVIEWED_MESSAGES)).order_by("created_at")
        previews = []
        for subject in sample[:_PREVIEWED_PEOPLE]:
            difference = reread_person(actor=self.actor, subject_id=subject.id, preview=True)
            audit.record(actor=self.actor, action="reread.preview", subject_id=subject.id)
            previews.append((subject, difference))
        return self.render_to_response(self.get_context_data(previews=previews, previewed=True))

    def do_start(self) -> HttpResponse:
        start_run(actor=self.actor)
        return self.done("Reading has started. Agents are answered as usual meanwhile.")
