from knowledge.models.documents import DEFAULT_COLLECTION, Collection, Document, Version
from knowledge.models.grants import (
    CollectionGroupGrant,
    CollectionUserGrant,
    DocumentGroupGrant,
    DocumentUserGrant,
)
from knowledge.models.index import CollectionSize, Passage, PassageVector, Posting, TermFrequency

__all__ = [
    "DEFAULT_COLLECTION",
    "Collection",
    "CollectionGroupGrant",
    "CollectionSize",
    "CollectionUserGrant",
    "Document",
    "DocumentGroupGrant",
    "DocumentUserGrant",
    "Passage",
    "PassageVector",
    "Posting",
    "TermFrequency",
    "Version",
]
