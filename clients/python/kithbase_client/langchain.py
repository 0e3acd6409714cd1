"""A LangChain retriever over the knowledge base. Install the `langchain` extra."""

from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from kithbase_client.client import Kithbase


class KithbaseRetriever(BaseRetriever):
    """Each document is a passage, with its citation in `metadata`."""

    client: Kithbase
    k: int = 4
    filters: dict[str, Any] | None = None
    # The end user's groups, which narrow what the key may read.
    reader_groups: list[str] | None = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        reader = None if self.reader_groups is None else {"groups": self.reader_groups}
        found = self.client.search_documents(
            query, limit=self.k, filters=self.filters, reader=reader
        )
        return [
            Document(
                passage["text"],
                id=passage["url"],
                metadata={
                    **{name: value for name, value in passage.items() if name != "text"},
                    "source": passage["url"],
                    "degraded": found["degraded"],
                },
            )
            for passage in found["results"]
        ]
