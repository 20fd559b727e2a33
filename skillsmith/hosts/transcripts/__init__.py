"""What a host wrote down of a conversation: the skills that it loaded, and the friction after that.

Each host has a `Reader` here, in the module of its name. They are apart from the hosts' own modules because
most hook events read no transcript. A stop does, so nothing here imports more than `os` and `time` until
the bytes of a line look worth parsing.
"""

import os
import time

from skillsmith.hosts.transcripts.claude import ClaudeReader
from skillsmith.hosts.transcripts.codex import CodexReader
from skillsmith.hosts.transcripts.conversation import Conversation, Friction, Use
from skillsmith.hosts.transcripts.gemini import GeminiReader
from skillsmith.hosts.transcripts.lines import Lines, opened
from skillsmith.hosts.transcripts.reader import Reader

__all__ = ["READERS", "Conversation", "Friction", "Use", "recent"]

READERS: dict[str, type[Reader]] = {"claude": ClaudeReader, "codex": CodexReader, "gemini": GeminiReader}

RECENT_BYTES = 32 * 2**20
RECENT_SECONDS = 2


def recent(host: str, path: str, offset: int = 0) -> Conversation:
    """What a transcript holds from `offset` on, for a hook. Pass the result's `offset` the next time.

    A first `offset` may be the file's size at any moment. Friction counts with or without a load before it,
    since the hook knows of the load. This never raises: what is missing, unreadable or unknown holds nothing,
    and so does all but the last `RECENT_BYTES`, or what is not reached in `RECENT_SECONDS`.
    """
    found = Conversation(offset, follows_load=True)
    if host not in READERS:
        return found
    try:
        with opened(path) as file:
            size = os.fstat(file.fileno()).st_size
            found.offset = max(offset if offset <= size else 0, size - RECENT_BYTES, 0)
            READERS[host](Lines(file), found).read(until=time.monotonic() + RECENT_SECONDS)
    except (OSError, ValueError):
        pass
    return found
