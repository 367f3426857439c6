"""`kg load` of documents: PDFs beside PDFium's bare text, and a folder of many tiny files.

python -m benchmarks.documents [--files N]
"""

import argparse
import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import data_folder, kg, print_table, timed

_BARE = """
import sys, pypdfium2
for name in sys.argv[1:]:
    [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(name)]
"""


def write_tiny_files(folder: Path, count: int) -> Path:
    """Two sentences of the privacy corpus in each."""
    sources = sorted(path for path in (data_folder() / "privacy").rglob("*") if path.is_file())[:40]
    parts = (part for path in sources for part in re.split(r"(?<=\.) ", path.read_text(encoding="utf-8")))
    sentences, chance = (
        [part for part in parts if 40 < len(part) < 250 and "\n" not in part],
        random.Random(1),
    )
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.txt").write_text(" ".join(chance.sample(sentences, 2)), encoding="utf-8")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    count = parser.parse_args().files
    pdfs = sorted((data_folder() / "privacy-documents").glob("*.pdf"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        one, many = write_tiny_files(folder / "one", 1), write_tiny_files(folder / "many", count)
        kg(folder / "warm", "load", one)
        timings = {
            "One tiny file": kg(folder / "a", "load", one),
            f"{count:,} tiny files": kg(folder / "b", "load", many),
            f"{len(pdfs)} PDFs": kg(folder / "c", "load", *pdfs),
            "The same, PDFium's text alone": timed(sys.executable, "-c", _BARE, *pdfs),
        }
    rows = [[job, timing.seconds, timing.cpu_seconds, timing.megabytes] for job, timing in timings.items()]
    print_table(["Load", "Seconds", "CPU seconds", "MB"], rows)


if __name__ == "__main__":
    main()
