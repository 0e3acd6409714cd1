from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ApiView
from knowledge.api.requests import KnowledgeSearchSerializer
from knowledge.api.responses import KnowledgeResultsSerializer, passage_data
from knowledge.search import Mode, Search, search


class KnowledgeSearch(ApiView):
    writes = False

    @extend_schema(request=KnowledgeSearchSerializer, responses=KnowledgeResultsSerializer)
    def post(self, request: Request) -> Response:
        """Find the best passages of the live documents that the key and the reader may see."""
        body = self.body(KnowledgeSearchSerializer)
        wanted = Search(
            query=body["query"],
            limit=body["limit"],
            mode=Mode(body["mode"]),
            filters=body.get("filters"),
            reader_groups=body["reader"]["groups"] if "reader" in body else None,
            as_of=body.get("as_of"),
        )
        found = search(actor=self.actor, request=wanted, rerank=body["rerank"])
        origin = request.build_absolute_uri("/").rstrip("/")
        passages = [passage_data(hit, origin) for hit in found.hits]
        return Response({"results": passages, "degraded": found.degraded})
