from typing import Any

from django.http import FileResponse, HttpRequest

from compliance.export.requests import open_archive
from console.pages import Page
from core.actors import Capability


class ExportArchive(Page):
    capability = Capability.HANDLE_PRIVACY

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        export_id = kwargs["export_id"]
        archive = open_archive(actor=self.actor, export_id=export_id)
        return FileResponse(archive, as_attachment=True, filename=f"export-{export_id}.zip")
