"""Asking another program for answers, as JSON lines (docs/porting.md)."""

import json
import os
import queue
import shlex
import signal
import subprocess
import threading
from contextlib import suppress
from typing import IO, Any, cast

from hingebox_conformance.vectors import Vector

MAX_ANSWER_BYTES = 1 << 26
SECONDS_TO_END = 1.0


class PortError(Exception):
    """The program cannot be asked any more."""


class Port:
    """One process that answers cases in turn. Its standard error is ours."""

    def __init__(self, command: str, timeout: float) -> None:
        self._command, self._timeout = command, timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._is_idle = False

    def __call__(self, vector: Vector) -> Any:
        process = self._process = self._process or self._start()
        request = json.dumps({"method": vector.method, "inputs": vector.inputs}) + "\n"
        replies: queue.Queue[bytes] = queue.Queue()
        self._is_idle = False
        # A program that never reads would block a write, so the whole exchange is timed.
        threading.Thread(target=_exchange, args=(process, request, replies), daemon=True).start()
        try:
            line = replies.get(timeout=self._timeout)
        except queue.Empty:
            raise PortError(
                f"the program gave no answer within {self._timeout:g} s (does it flush each line?)"
            ) from None
        if not line:
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_TO_END)
            status = "" if process.returncode is None else f" with status {process.returncode}"
            raise PortError(f"the program ended{status} without an answer")
        try:
            answer = json.loads(line)
        except ValueError, RecursionError:
            raise PortError(
                f"the program printed {line[:80]!r}, which is not a JSON line"
            ) from None
        self._is_idle = True
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            words = shlex.split(self._command) or [""]
            pipe = subprocess.PIPE
            return subprocess.Popen(words, stdin=pipe, stdout=pipe, start_new_session=True)
        except (OSError, ValueError) as error:
            raise PortError(f"the program cannot be started: {error}") from None

    def close(self) -> None:
        """Stop the program, and whatever it started."""
        process, self._process = self._process, None
        if process is None:
            return
        if self._is_idle:
            # The end of its input lets it write a profile, or remove its container.
            with suppress(OSError, subprocess.TimeoutExpired):
                cast(IO[bytes], process.stdin).close()
                process.wait(SECONDS_TO_END)
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _exchange(process: subprocess.Popen[bytes], request: str, replies: queue.Queue[bytes]) -> None:
    requests, answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
    with suppress(OSError):
        requests.write(request.encode())
        requests.flush()
    replies.put(answers.readline(MAX_ANSWER_BYTES))
