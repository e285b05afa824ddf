"""Getting one file from the first of several addresses that has it."""

import email.utils
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from time import sleep, time

import httpx2
from unearth.fetchers import PyPIClient

from orchestrator.errors import without_credentials
from orchestrator.sources.client import MALFORMED, is_well_formed
from orchestrator.system.progress import Progress

ATTEMPTS = 3
LONGEST_WAIT = 60
_RATE_LIMIT_WAIT = 5
# The pin is of the file as stored, so nothing may be compressed or expanded on the way.
_AS_STORED = {"Accept-Encoding": "identity"}


def _wait_asked_by(response: httpx2.Response) -> float:
    """Retry-After holds seconds or a date."""
    asked = response.headers.get("Retry-After", "")
    if asked.isdecimal():
        return float(asked)
    with suppress(ValueError, OverflowError):
        return max(0, email.utils.parsedate_to_datetime(asked).timestamp() - time())
    return _RATE_LIMIT_WAIT if response.status_code == HTTPStatus.TOO_MANY_REQUESTS else 0


@dataclass(frozen=True)
class Transfer:
    client: PyPIClient
    target: Path
    task: str
    progress: Progress
    failures: list[str]

    def arrivals(self, urls: Iterable[str]) -> Iterator[str]:
        """Each address whose answer now lies in `target`, until the caller is content.

        All are asked once before any is asked again, so a busy server holds up no other.
        """
        waits: Iterable[tuple[str, float]] = ((url, 0) for url in urls)
        for attempt in range(ATTEMPTS):
            later, waited = [], 0.0
            for url, asked in waits:
                if (wait := max(asked, attempt) - waited) > 0:
                    self.progress.step(self.task, f"asking again in {wait:.0f} s")
                    sleep(wait)
                    waited += wait
                has_arrived, pause = self._ask(url)
                if has_arrived:
                    yield url
                elif pause is not None:
                    later.append((url, pause))
            waits = later

    def fail(self, url: str, why: object) -> None:
        if (line := f"{without_credentials(url)}: {why}") not in self.failures:
            self.failures.append(line)

    def _ask(self, url: str) -> tuple[bool, float | None]:
        """Whether the file came, and else after how long to ask again, if at all."""
        if not is_well_formed(url):
            self.fail(url, MALFORMED)
            return False, None
        try:
            with self.client.get_stream(url.partition("#")[0], headers=_AS_STORED) as response:
                if not response.is_success:
                    return False, self._refused(url, response)
                total = int(response.headers.get("Content-Length", 0))
                with self.target.open("wb") as stream:
                    for chunk in response.iter_raw(2**20):
                        stream.write(chunk)
                        text = f"downloading {self.target.name}"
                        self.progress.step(self.task, text, stream.tell(), total)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            self.fail(url, error)
            return False, 0
        return True, None

    def _refused(self, url: str, response: httpx2.Response) -> float | None:
        status, wait = response.status_code, _wait_asked_by(response)
        self.fail(url, f"HTTP {status}" + (f", which asks to wait {wait:.0f} s" if wait else ""))
        is_busy = status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
        return wait if (is_busy or response.is_server_error) and wait <= LONGEST_WAIT else None
