"""python -m bench --peers BIN [--skills DIR] [--transcripts DIR] [PART...], with skillsmith's own Python."""

import multiprocessing
import os
import platform
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from bench import commands, guards, mining, peers, scale, text, twins
from bench.measure import Bench

PARTS = {
    "peers": peers.measure,
    "guards": guards.measure,
    "scale": scale.measure,
    "twins": twins.measure,
    "commands": commands.measure,
    "mining": mining.measure,
    "text": text.measure,
}


def main(
    linters: Annotated[Path, typer.Option("--peers", help="The folder with agnix and skillsaw.")],
    parts: Annotated[list[str] | None, typer.Argument(help=f"Some of: {', '.join(PARTS)}.")] = None,
    skills: Annotated[
        Path | None, typer.Option(exists=True, help="A folder of skills. It is copied.")
    ] = None,
    transcripts: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, resolve_path=True, help="A folder to mine.")
    ] = None,
) -> None:
    if unknown := set(parts or ()) - set(PARTS):
        raise typer.BadParameter(f"no such part: {', '.join(unknown)}")
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory(prefix="skillsmith-bench-") as scratch:
        bench = Bench(Path(scratch), linters.absolute(), skills, transcripts)
        for part in parts or PARTS:
            print(f"\n## {part}\n", flush=True)
            # In a process of its own, or its memory would count towards that of the next part's commands.
            measuring = multiprocessing.get_context("fork").Process(target=PARTS[part], args=(bench,))
            measuring.start()
            measuring.join()
            if measuring.exitcode:
                raise typer.Exit(1)


typer.run(main)
