"""The files that users name: finding them, unpacking them within limits, and turning them into text."""

import bz2
import gzip
import lzma
import os
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from xxhash import xxh3_128

from kg.errors import InputError
from kg.files import zstd
from kg.loaders.reach import Reach
from kg.loaders.text_encoding import WIDE_MARKS, EncodingError, decoded, encoding_of

MB = 1 << 20
HEAD = 1 << 16
BLOCK = 8 * MB
MAX_LINE = 64 * MB
MAX_WHOLE = 512 * MB
# Text shrinks to a quarter, and generated RDF to a hundredth. Small files may do as they like.
MAX_INFLATION, FREE_INFLATION = 300, 64 * MB

_PACKED_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
_CONTROLS = bytes([*range(9), *range(14, 26)])


class EmptyError(InputError):
    """A file that is sound, but holds nothing."""


def storable(path: str | Path) -> str:
    """A path as text that UTF-8 can hold, which a name from an old archive may not be."""
    return os.fsencode(path).decode(errors="backslashreplace")


class Input:
    """One file, seen through its compression."""

    def __init__(self, path: Path, in_folder: bool = False) -> None:
        self.path = path
        self.in_folder = in_folder
        plain = path.with_suffix("") if path.suffix.lower() in _PACKED_SUFFIXES else path
        self.suffix = plain.suffix.lower()
        self.title = storable(plain.stem)
        self.lines_before = 0
        """The lines before the block that is being read."""
        self.on_progress: Callable[[float], None] = lambda size: None

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def forget(self) -> None:
        """Free `head` and `preview`, which add up in a folder of many files."""
        for name in ("head", "preview"):
            self.__dict__.pop(name, None)

    def error(
        self, problem: str, at: int | str | None = None, kind: type[InputError] = InputError
    ) -> InputError:
        """An error that names the file and, with `at`, a line or some other place in it."""
        place = f", line {at}" if isinstance(at, int) else f", {at}" if at else ""
        return kind(f"{self.path}{place}: {problem}")

    def decode(self, content: bytes) -> str:
        """The text of the whole file, or of the latest of its `blocks`."""
        try:
            return decoded(content).replace("\0", " ")
        except EncodingError as error:
            raise self.error(error.problem, error.line + self.lines_before) from None

    @cached_property
    def digest(self) -> str:
        digest = xxh3_128()
        with self._open() as file:
            for chunk in iter(partial(file.read, HEAD), b""):
                digest.update(chunk)
        return digest.hexdigest()

    @cached_property
    def head(self) -> bytes:
        """The first 64 KB."""
        with self._open() as file:
            return next(_unpacked(file, HEAD), b"")

    @cached_property
    def preview(self) -> str:
        """The whole lines of `head` as text, or the start of its only line. Empty for a binary file."""
        controls = len(self.head) - len(self.head.translate(None, _CONTROLS))
        if controls > 2 + len(self.head) // 100 and not self.head.startswith(WIDE_MARKS):
            return ""
        # It only tells what the file is. Whichever reader takes the file refuses a byte that is no text.
        text = re.sub("\r\n?", "\n", self.head.decode(encoding_of(self.head), "replace")).replace("\0", " ")
        return text if len(self.head) < HEAD else text.rpartition("\n")[0] or text

    def content(self, limit: int = MAX_WHOLE) -> bytes:
        """All of a file that cannot be read in parts."""
        return self._joined(self._chunks(), limit)

    def text(self) -> str:
        """All of a file that is made of lines."""
        return self.decode(self._joined(self.blocks(), MAX_WHOLE))

    def archive(self) -> ZipFile:
        """A Word or Excel file's parts."""
        content = self.content()
        try:
            archive = ZipFile(BytesIO(content))
        except BadZipFile:
            raise self.error("the file is damaged or cut short. Save it again.") from None
        size = sum(member.file_size for member in archive.infolist())
        # Each byte of XML costs far more time than a byte of text.
        self._limit_inflation(size, len(content), FREE_INFLATION // 4)
        self._limit_size(size, 4 * MAX_WHOLE)
        return archive

    def members(self, names: str) -> Iterator[Iterator[bytes]]:
        """The parts of `archive` whose names match a pattern, each in chunks."""
        archive = self.archive()

        def chunks(name: str) -> Iterator[bytes]:
            try:
                with archive.open(name) as member:
                    yield from iter(lambda: member.read(MB), b"")
            except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise self.error(f"the file is damaged ({error}). Save it again.") from None

        return (chunks(name) for name in sorted(archive.namelist()) if re.fullmatch(names, name))

    def blocks(self) -> Iterator[bytes]:
        """Runs of whole lines of about 8 MB, each of which can be decoded alone."""
        self.lines_before, last = 0, b""
        for block in self._blocks():
            self.lines_before += last.count(b"\n")
            yield (last := block)
        self.lines_before = 0

    def _blocks(self) -> Iterator[bytes]:
        if self.head.startswith(WIDE_MARKS):
            yield self.content()
            return
        rest = b""
        for chunk in self._chunks():
            cut = len(chunk) if len(chunk) < BLOCK else _last_break(chunk)
            if len(rest) + (chunk.find(b"\n") + 1 or len(chunk)) > MAX_LINE:
                raise self.error(f"a line is longer than {MAX_LINE // MB} MB. Break it into shorter lines.")
            if cut:
                yield rest + memoryview(chunk)[:cut]
                rest = b""
            rest += chunk[cut:]
        if rest:
            yield rest

    def _chunks(self) -> Iterator[bytes]:
        if len(self.head) < min(HEAD, BLOCK):
            self.on_progress(self.size)
            yield from filter(None, [self.head])
            return
        size = done = 0
        with self._open() as file:
            for chunk in _unpacked(file, BLOCK):
                size, position = size + len(chunk), file.tell()
                self._limit_inflation(size, position, FREE_INFLATION)
                self.on_progress(position - done)
                done = position
                yield chunk

    def _joined(self, parts: Iterator[bytes], limit: int) -> bytes:
        self._limit_size(self.size, limit)
        whole = BytesIO()
        for part in parts:
            whole.write(part)
            self._limit_size(whole.tell(), limit)
        return whole.getvalue()

    def _limit_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise self.error(f"a file of this kind may hold {limit // MB:,} MB at most. Split it.")

    def _limit_inflation(self, size: int, packed: int, free: int) -> None:
        if size > max(free, MAX_INFLATION * packed):
            raise self.error(
                f"it unpacks to more than {MAX_INFLATION} times its size. If that is right, unpack it first."
            )

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        try:
            if not stat.S_ISREG(os.stat(self.path).st_mode):
                raise self.error("this is not a regular file. Save its content in one first.")
            with open(self.path, "rb") as file:
                yield file
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            cause = getattr(error, "strerror", None) or f"the compressed data is damaged ({error})"
            raise self.error(f"{cause}.") from error


def _unpacked(file: IO[bytes], size: int) -> Iterator[bytes]:
    """Chunks of exactly `size` bytes, but for the last."""
    magic = file.read(10)
    file.seek(0)
    stream: IO[bytes] | BufferedIOBase = file
    if magic.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=file)
    elif magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        stream = zstd.ZstdFile(file)
    elif magic.startswith(b"BZh") and magic.endswith(b"1AY&SY"):
        stream = bz2.BZ2File(file)
    elif magic.startswith(b"\xfd7zXZ"):
        stream = lzma.LZMAFile(file)  # noqa: SIM115 (the caller closes `file`)
    while chunk := stream.read(size):
        yield chunk


def _last_break(chunk: bytes) -> int:
    """Where to end a block: after an empty line if one is near the end, else after any line."""
    near = len(chunk) - HEAD
    between_paragraphs = max(chunk.rfind(b"\n\n", near), chunk.rfind(b"\n\r\n", near)) + 1
    return between_paragraphs or chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r") + 1


def files_in(folder: Path, aside: Path, reach: Reach) -> Iterator[Path]:
    """The files under `folder` in order of name, without hidden ones or those under `aside`.

    A link to a folder out of `reach` is listed, and not entered.
    """
    visited = {aside.resolve()}

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}.")

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        outside = [name for name in folders if reach.is_link_out(Path(parent, name))]
        folders[:], names = [name for name in folders if name not in outside], names + outside
        # Word and Excel keep a `~$` file beside each open document.
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
