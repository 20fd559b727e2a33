"""`--debug`: every message to and from the agents, redacted."""

from __future__ import annotations

import copy
import datetime
import json
import os
from typing import Any

from skillsmith.folders import keep_newest
from skillsmith.secrets import each_text, redact
from skillsmith.store.home import Home

KEPT = 12


class ProtocolLog:
    def __init__(self, home: Home) -> None:
        self.path = home.scratch / "debug" / f"{datetime.datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.log"
        self._home = home
        self._speech: tuple[str, dict[str, Any], list[str]] | None = None

    def add(self, label: str, message: Any) -> None:
        """Pieces of a reply are joined first: half of a secret would not be recognised as one."""
        match message:
            case {"params": {"update": {"content": {"text": str(text)}}}}:
                shape = copy.deepcopy(message)
                shape["params"]["update"]["content"]["text"] = ""
                if self._speech is None or self._speech[:2] != (label, shape):
                    self._end_speech()
                    self._speech = label, shape, []
                self._speech[2].append(text)
            case _:
                self._end_speech()
                self._write(label, message)

    def _end_speech(self) -> None:
        if self._speech:
            (label, message, pieces), self._speech = self._speech, None
            message["params"]["update"]["content"]["text"] = "".join(pieces)
            self._write(label, message)

    def _write(self, label: str, message: Any) -> None:
        if not self.path.exists():
            self._home.made_scratch()
            self.path.parent.mkdir(exist_ok=True)
            self.path.touch(mode=0o600)
            keep_newest(self.path.parent, KEPT)
        # Once as the text reads, and once as JSON, where a key such as "password" marks its value.
        line = redact(json.dumps(each_text(message), ensure_ascii=False))
        with self.path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{datetime.datetime.now():%H:%M:%S} {label} {line}\n")
