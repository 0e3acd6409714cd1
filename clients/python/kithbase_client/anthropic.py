"""Anthropic's memory tool, over one person's files in Kithbase. Install the `anthropic` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from anthropic import BaseModel
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam

from kithbase_client.async_client import AsyncKithbase
from kithbase_client.client import Kithbase
from kithbase_client.errors import ConflictError, InvalidRequestError, NotFoundError
from kithbase_client.protocol import Call

# Only these are passed on, so a model cannot slip a `subject` of its own into a command.
_ARGUMENTS = {
    "view": ("path", "view_range"),
    "create": ("path", "file_text"),
    "str_replace": ("path", "old_str", "new_str"),
    "insert": ("path", "insert_line", "insert_text"),
    "delete": ("path",),
    "rename": ("old_path", "new_path"),
    "clear": (),
}


class KithbaseMemoryTool(BetaAbstractMemoryTool):
    """`subject` may be left out if the client's key is bound to one."""

    def __init__(
        self,
        client: Kithbase,
        *,
        subject: str | None = None,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._client, self._subject = client, subject

    def _run(self, command: Any) -> str:
        with _told_to_the_model():
            return self._client.send(_call(command.command, command, self._subject))["text"]

    view = create = str_replace = insert = delete = rename = _run

    def clear_all_memory(self) -> str:
        return self._client.send(_call("clear", None, self._subject))["text"]


class AsyncKithbaseMemoryTool(BetaAsyncAbstractMemoryTool):
    def __init__(
        self,
        client: AsyncKithbase,
        *,
        subject: str | None = None,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._client, self._subject = client, subject

    async def _run(self, command: Any) -> str:
        with _told_to_the_model():
            return (await self._client.send(_call(command.command, command, self._subject)))["text"]

    view = create = str_replace = insert = delete = rename = _run

    async def clear_all_memory(self) -> str:
        return (await self._client.send(_call("clear", None, self._subject)))["text"]


def _call(name: str, command: BaseModel | None, subject: str | None) -> Call[dict[str, str]]:
    fields = {argument: getattr(command, argument, None) for argument in _ARGUMENTS[name]}
    return Call("POST", f"/memory-files/{name}", {**fields, "subject": subject}, name != "view")


@contextmanager
def _told_to_the_model() -> Iterator[None]:
    """A refused command is the model's to correct. A bad key or a server fault is not."""
    try:
        yield
    except (ConflictError, InvalidRequestError, NotFoundError) as error:
        raise ToolError(error.detail) from error
