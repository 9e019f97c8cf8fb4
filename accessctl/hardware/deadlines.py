"""Puts a total time limit on calls to devices.

A library's own timeout applies to each read, and not at all to looking up a name. So a device that
answers a byte at a time, or a silent name server, could otherwise keep its caller for ever.
"""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from accessctl.errors import UserError

MAX_ABANDONED_CALLS = 16

Result = TypeVar("Result")


class DeadlineError(UserError):
    """A device was not reached, or did not finish its answer, in time."""


def check_in_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise DeadlineError("it could not be reached in time")


class Caller:
    """Makes each call to one device on a thread of its own, which it abandons at the deadline."""

    def __init__(self) -> None:
        self._calls: list[Future[Any]] = []

    @property
    def is_busy(self) -> bool:
        """Whether an abandoned call is still running."""
        return not all(call.done() for call in self._calls)

    def call(self, work: Callable[[], Result], deadline: float) -> Result:
        self._calls = [call for call in self._calls if not call.done()]
        if len(self._calls) >= MAX_ABANDONED_CALLS:
            raise DeadlineError("earlier calls to it still hang")
        call = Future[Result]()

        def run() -> None:
            try:
                call.set_result(work())
            except BaseException as error:
                call.set_exception(error)

        # An executor's threads would keep the process from ending while they hang.
        threading.Thread(target=run, name="device call", daemon=True).start()
        self._calls.append(call)
        if not wait([call], max(0, deadline - time.monotonic())).done:
            raise DeadlineError("no answer in time")
        return call.result()


@contextmanager
def http_deadlines(send_by: float, seconds: float) -> Iterator[dict[str, Any]]:
    """The httpx ``extensions`` of a request that is never sent late, and cannot go on for ever.

    The request must make a new connection, which is cut off after ``seconds``.
    """
    was_cut_off = threading.Event()

    def cut_off(connection: socket.socket) -> None:
        was_cut_off.set()
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    with ExitStack() as cleanup:

        def trace(step: str, details: dict[str, Any]) -> None:
            if step.endswith("connect_tcp.complete"):
                # A copy, because starting TLS takes the original over.
                connection = cleanup.enter_context(details["return_value"].get_extra_info("socket").dup())
                timer = threading.Timer(seconds, cut_off, [connection])
                timer.daemon = True
                timer.start()
                cleanup.callback(timer.cancel)
            elif step.endswith("send_request_headers.started"):
                check_in_time(send_by)

        try:
            yield {"trace": trace}
        finally:
            # Whatever was read from a connection that was cut off is not the device's answer.
            if was_cut_off.is_set():
                raise DeadlineError("no answer in time")
