"""Reading a large CSV or JSON Lines file: its speed beside the skim reader's, and its memory."""

import argparse
import csv
import io
import json
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from altext.sources import read_source

# Long reviews and short sentences: the first cost by the byte, and the second by the row.
SOURCES = ("imdb", "rotten-tomatoes")
ENDINGS = ("csv", "jsonl")
SKIMMED, SKIM_BATCH = 8000, 500


def write_export(source: str, path: Path, size: int) -> None:
    """The source over and over, with an id and a date beside each text and label."""
    records = [
        {"id": f"R{number:07}", "date": "2024-03-01", "text": row.text, "label": row.label}
        for number, row in enumerate(read_source(source))
    ]
    header, text = b"", io.StringIO()
    if path.suffix == ".csv":
        header = ",".join(records[0]).encode() + b"\r\n"
        csv.writer(text).writerows(record.values() for record in records)
    else:
        text.writelines(json.dumps(record) + "\n" for record in records)
    block = text.getvalue().encode()
    with path.open("wb") as file:
        file.write(header)
        while file.tell() < size:
            file.write(block)


def skim_rate(source: str) -> float:
    """Reviews a CPU-second for the skim reader alone, with no learning. The best of three."""
    from altext.settings import DEFAULT_MODEL
    from altext.text.model import load_text_model
    from altext.text.skim import SkimReader

    reader = SkimReader(load_text_model(DEFAULT_MODEL, threads=1))
    texts, seconds = [row.text for row in islice(read_source(source), SKIMMED)], []
    for _ in range(3):
        started = time.process_time()
        for start in range(0, len(texts), SKIM_BATCH):
            reader.read(texts[start : start + SKIM_BATCH])
        seconds.append(time.process_time() - started)
    return len(texts) / min(seconds)


def read_all(path: Path) -> tuple[int, float, float]:
    """Rows, CPU seconds and peak megabytes for all that a command does: digest, check, and give out."""
    started = time.process_time()
    rows = sum(1 for _ in read_source(str(path)))
    return rows, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def apart(work: Any, *arguments: Any) -> Any:
    """In a process of its own, so that no step's memory counts against another."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--source", choices=SOURCES)
    chosen = parser.parse_args()
    print("| Texts | Format | MB | Rows | Rows a CPU-second | Skim reader | Ratio | Peak MB | Load |")
    print("|---|---|---:|---:|---:|---:|---:|---:|---:|")
    for source in [chosen.source] if chosen.source else SOURCES:
        skim = apart(skim_rate, source)
        for ending in ENDINGS:
            with TemporaryDirectory() as folder:
                path = Path(folder, f"reviews.{ending}")
                apart(write_export, source, path, chosen.megabytes * 10**6)
                rows, seconds, peak = apart(read_all, path)
                print(
                    f"| {source} | {ending} | {path.stat().st_size / 1e6:,.0f} | {rows:,} "
                    f"| {rows / seconds:,.0f} | {skim:,.0f} | {rows / seconds / skim:.1f} "
                    f"| {peak:.0f} | {os.getloadavg()[0]:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
