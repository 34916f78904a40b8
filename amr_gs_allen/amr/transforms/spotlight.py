"""A client for DBpedia Spotlight's `annotate` service."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlencode, urlsplit

from amr_gs_allen.errors import AmrError

URL_VARIABLE = "AMR_GS_SPOTLIGHT_URL"
_SEPARATOR = "\n\n"
_LARGEST_ANSWER = 1 << 24  # bytes
_SURROGATE = re.compile("[\ud800-\udfff]")


class Link(NamedTuple):
    """Words of a text, as they are written there, and the title of their Wikipedia page."""

    words: str
    title: str


class Spotlight:
    """Posts texts to `url`, such as `http://localhost:2222/rest/annotate`.

    Texts are joined into requests of about `batch_characters`, so Spotlight reads its neighbours as
    a sentence's context. `timeout` bounds each wait for the server, in seconds.
    """

    def __init__(
        self, url: str, timeout: float = 20, confidence: float = 0.5, batch_characters: int = 4000
    ) -> None:
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and bool(parts.hostname)
        except ValueError:
            valid = False
        if not valid:
            raise AmrError(f"{URL_VARIABLE} must be like http://localhost:2222/rest/annotate")
        self._url, self._host = url, parts.hostname
        self._timeout, self._confidence = timeout, confidence
        self._batch_characters = batch_characters

    @classmethod
    def from_environment(cls) -> "Spotlight | None":
        """The server that the user names, if any. A config or an archive can never name one."""
        url = os.environ.get(URL_VARIABLE, "").strip()
        return cls(url) if url else None

    def links(self, texts: Sequence[str]) -> list[list[Link]]:
        """The links in each text."""
        found: dict[str, list[Link]] = {text: [] for text in texts}
        for batch in self._batches(list(found)):
            resources = self._annotate(_SEPARATOR.join(batch))
            start = 0
            for text in batch:
                end = start + len(text.encode("utf-16-le", "surrogatepass")) // 2  # as Java counts
                found[text] = [link for offset, link in resources if start <= offset < end]
                start = end + len(_SEPARATOR)
        return [found[text] for text in texts]

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in texts:
            if batch and size + len(text) > self._batch_characters:
                yield batch
                batch, size = [], 0
            batch.append(text)
            size += len(text) + len(_SEPARATOR)
        if batch:
            yield batch

    def _annotate(self, text: str) -> list[tuple[int, Link]]:
        from http.client import HTTPException
        from urllib.request import Request, urlopen

        form = urlencode({"text": _SURROGATE.sub("?", text), "confidence": self._confidence})
        headers = {
            "Accept": "application/json",
            "Content-Type": "application/x-www-form-urlencoded; charset=UTF-8",
        }
        try:
            with urlopen(
                Request(self._url, form.encode(), headers), timeout=self._timeout
            ) as reply:
                answer = reply.read(_LARGEST_ANSWER)
        except (OSError, HTTPException, ValueError) as error:
            raise self._error(f"did not answer ({getattr(error, 'reason', error)})") from None
        try:
            return [
                (int(r["@offset"]), Link(str(r["@surfaceForm"]), _title(r["@URI"])))
                for r in json.loads(answer).get("Resources", [])
            ]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise self._error("did not answer with annotations in JSON") from None

    def _error(self, what: str) -> AmrError:
        return AmrError(f"Spotlight at {self._host} {what}; check or unset {URL_VARIABLE}")


def _title(uri: str) -> str:
    return unquote(uri.split("/resource/", 1)[-1])
