import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from itertools import count
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import httpx

from kithbase_client import calls, protocol
from kithbase_client.protocol import Call, Listing
from kithbase_client.types import Job

P = ParamSpec("P")
T = TypeVar("T")


def _answer(
    describe: Callable[P, Call[T]],
) -> Callable[Concatenate["AsyncKithbase", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncKithbase", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.send(describe(*args, **kwargs))

    return protocol.described_as(describe, method)


def _each(
    describe: Callable[P, Listing[T]],
) -> Callable[Concatenate["AsyncKithbase", P], AsyncIterator[T]]:
    async def method(
        self: "AsyncKithbase", /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[T]:
        listing: Listing[Any] | None = describe(*args, **kwargs)
        while listing:
            page = await self.send(listing)
            for result in page["results"]:
                yield result
            listing = listing.after(page)

    return protocol.described_as(describe, method)


class AsyncKithbase:
    """The same methods as `Kithbase`, for asyncio."""

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = protocol.DEFAULT_TIMEOUT,
        retries: int = protocol.DEFAULT_RETRIES,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        options = protocol.http_options(url, api_key, timeout)
        self._http = httpx.AsyncClient(**options, transport=transport)
        self._retries = retries

    context = _answer(calls.context)
    capture = _answer(calls.capture)
    remember = _answer(calls.remember)
    recall = _answer(calls.recall)
    memories = _each(calls.memories)
    correct = _answer(calls.correct)
    forget = _answer(calls.forget)
    history = _answer(calls.history)
    profile = _answer(calls.profile)
    episodes = _each(calls.episodes)
    merge_subjects = _answer(calls.merge_subjects)
    save_document = _answer(calls.save_document)
    search_documents = _answer(calls.search_documents)
    create_task = _answer(calls.create_task)
    tasks = _each(calls.tasks)
    claim_task = _answer(calls.claim_task)
    checkpoint_task = _answer(calls.checkpoint_task)
    add_task_detail = _answer(calls.add_task_detail)
    export_subject = _answer(calls.export_subject)
    erase_subject = _answer(calls.erase_subject)
    request = _answer(calls.request)

    async def wait(self, job_id: str, *, timeout: float = 120) -> Job:
        """The job once it is done. Raises JobFailedError or JobTimeoutError."""
        deadline = time.monotonic() + timeout
        while True:
            job = await self.send(protocol.poll(job_id, deadline - time.monotonic()))
            if protocol.is_done(job, deadline - time.monotonic()):
                return job

    async def send(self, call: Call[T]) -> T:
        request = protocol.request_for(self._http, call)
        outcome: httpx.Response | httpx.TransportError
        for attempt in count():
            try:
                outcome = await self._http.send(request)
            except httpx.TransportError as error:
                outcome = error
            pause = protocol.pause_before_retry(outcome, attempt)
            if pause is None or attempt >= self._retries:
                break
            await asyncio.sleep(pause)
        return protocol.answer_of(outcome)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
