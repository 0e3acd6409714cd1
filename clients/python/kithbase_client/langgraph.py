"""A LangGraph store. Install the `langgraph` extra."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from langgraph.store.base import (
    BaseStore,
    GetOp,
    InvalidNamespaceError,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
)

from kithbase_client.client import Kithbase
from kithbase_client.protocol import Call


def subject_label(subject: str) -> str:
    """A subject's id as a namespace label, which cannot hold a period as an email address does."""
    return subject.replace("%", "%25").replace(".", "%2E").replace("*", "%2A")


class KithbaseStore(BaseStore):
    """The label at position `subject_at` names the person to whom an item belongs.

    Namespaces whose first label is in `shared` belong to the whole tenant. Any other operation
    must name its subject, so no search can cross from one person to another.
    `index` lists the fields that are searched by meaning; by default it is the whole value.
    """

    supports_ttl = True

    def __init__(
        self,
        client: Kithbase,
        *,
        subject_at: int,
        shared: Collection[str] = (),
        index: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        if subject_at < 0 or isinstance(shared, str):
            raise ValueError("`subject_at` counts from 0, and `shared` is a list of labels.")
        self.client = client
        self.subject_at = subject_at
        self.shared = frozenset(shared)
        self.index = index
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, a batch's reads do not see its writes."""
        numbered = sorted(enumerate(ops), key=lambda pair: isinstance(pair[1], PutOp))
        results = {number: self._run(op) for number, op in numbered}
        return [results[number] for number in sorted(results)]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: Op) -> Result:
        match op:
            case GetOp():
                found = self._read("get", op.namespace, **op._asdict())["item"]
                return Item(**_item_fields(found)) if found else None
            case SearchOp():
                matches = self._read("search", op.namespace_prefix, **op._asdict())["results"]
                return [SearchItem(**_item_fields(each), score=each["score"]) for each in matches]
            case ListNamespacesOp():
                return self._list_namespaces(op)
            case PutOp():
                self._write(op)
                return None
        raise TypeError(f"Unknown operation: {type(op).__name__}.")

    def _list_namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        ends = {condition.match_type: condition.path for condition in op.match_conditions or ()}
        if len(ends) < len(op.match_conditions or ()):
            raise ValueError("Give at most one prefix and one suffix.")
        window = {"max_depth": op.max_depth, "limit": op.limit, "offset": op.offset}
        found = self._read("namespaces", ends.get("prefix", ()), **ends, **window)
        return [tuple(labels) for labels in found["results"]]

    def _write(self, op: PutOp) -> None:
        fields = {**self._owner(op.namespace), "namespace": op.namespace, "key": op.key}
        if op.value is not None:
            index = self.index if op.index is None else op.index or []
            fields |= {"value": op.value, "index": index, "ttl_minutes": op.ttl}
        action = "delete" if op.value is None else "put"
        self.client.send(Call("POST", f"/store/{action}", fields))

    def _read(self, action: str, labels: Sequence[str], /, **fields: Any) -> Any:
        fields |= self._owner(labels)
        return self.client.send(Call("POST", f"/store/{action}", fields, writes=False))

    def _owner(self, labels: Sequence[str]) -> dict[str, Any]:
        if labels and labels[0] in self.shared:
            return {"shared": True}
        if len(labels) <= self.subject_at or labels[self.subject_at] == "*":
            raise InvalidNamespaceError(
                f"The label at position {self.subject_at} must name the subject, "
                "unless the first label is listed in `shared`."
            )
        return {"subject": unquote(labels[self.subject_at])}


def _item_fields(found: dict[str, Any]) -> dict[str, Any]:
    return {
        "namespace": tuple(found["namespace"]),
        "key": found["key"],
        "value": found["value"],
        "created_at": datetime.fromisoformat(found["created_at"]),
        "updated_at": datetime.fromisoformat(found["updated_at"]),
    }
