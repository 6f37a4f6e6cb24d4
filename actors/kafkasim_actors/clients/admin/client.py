"""Runs an operator's jobs against the cluster, in the order they were given."""

from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import anyio

from kafkasim_actors.clients.cluster_client import Bootstrap, ClusterClient
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.waiting import Signal
from kafkasim_protocol.errors import NO_REPLY, ApiError, Error
from kafkasim_protocol.messages.apis import AdminRequest
from kafkasim_protocol.messages.metadata import MetadataRequest, MetadataResponse
from kafkasim_protocol.settings import ClientConfig

API_TIMEOUT_S = 60
_TRY_AGAIN = NO_REPLY | {Error.NOT_CONTROLLER}

Job = Callable[["AdminClient"], Awaitable[None]]


class _Submission(NamedTuple):
    job: Job
    on_done: Callable[[ApiError | None], None]
    background: bool


class AdminClient:
    def __init__(self, bootstrap: Bootstrap, process: Process) -> None:
        self.process = process
        self.config = ClientConfig()
        self.cluster = ClusterClient(process, self.config, bootstrap)
        self._queue: deque[_Submission] = deque()
        self._submitted = Signal(process)

    def submit(
        self, job: Job, on_done: Callable[[ApiError | None], None], background: bool = False
    ) -> None:
        """A job in the background does not hold up those after it."""
        self._queue.append(_Submission(job, on_done, background))
        self.process.call_later(0, self._submitted.notify)

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            while True:
                while not self._queue:
                    await self._submitted.wait()
                submission = self._queue.popleft()
                if submission.background:
                    tasks.start_soon(self._carry_out, submission)
                else:
                    await self._carry_out(submission)

    async def call(self, request: AdminRequest) -> None:
        """Raises ApiError if the cluster refuses, or does not answer in time."""
        with self.deadline():
            while True:
                channel = self.cluster.least_loaded()
                response = await channel.request(request, self.config.request_timeout_ms)
                if response.error not in _TRY_AGAIN:
                    break
                await self.back_off()
        if response.error:
            raise ApiError(response.error, response.message)

    async def describe(self, topics: tuple[str, ...] | None) -> MetadataResponse:
        with self.deadline():
            while True:
                channel = self.cluster.least_loaded()
                request = MetadataRequest(topics, allow_auto_topic_creation=False)
                response = await channel.request(request, self.config.request_timeout_ms)
                if not response.error:
                    return response
                await self.back_off()

    async def back_off(self) -> None:
        await anyio.sleep(self.config.retry_backoff_ms / 1000)

    @contextmanager
    def deadline(self) -> Iterator[None]:
        try:
            with anyio.fail_after(API_TIMEOUT_S):
                yield
        except TimeoutError:
            problem = f"the cluster did not answer within {API_TIMEOUT_S} s"
            raise ApiError(Error.REQUEST_TIMED_OUT, problem) from None

    async def _carry_out(self, submission: _Submission) -> None:
        try:
            await submission.job(self)
        except ApiError as error:
            submission.on_done(error)
        else:
            submission.on_done(None)
