"""Keeping the corpus index in step with the catalogue: each text once, and none lost."""

from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

import polars as pl

from kg.corpus.index import Corpus
from kg.corpus.indexer import Indexer
from kg.jobs.catalogue import Catalogue, Source
from kg.jobs.successors import is_namesake, is_next_version, text_parts
from kg.loaders.documents import read_documents
from kg.loaders.documents.reading import cleaned_column
from kg.loaders.graphs.contents import frame_digest
from kg.loaders.inputs import Input
from kg.loaders.kinds import document_format
from kg.locations import original_stem


class TextIntake:
    def __init__(self, catalogue: Catalogue, corpus: Corpus, indexer: Indexer) -> None:
        """`corpus` is the one from before the commit."""
        self._catalogue, self._corpus, self._indexer = catalogue, corpus, indexer
        self.damaged = indexer.damaged_sources()
        texts = [source for source in catalogue.sources.values() if source.kind == "corpus"]
        self._holders = {_work(s): s for s in texts if not s.copy_of and s.source not in self.damaged}
        self._gone = {Path(str(s.path)).name: s for s in texts if s.gone and s.source not in self.damaged}
        self._compared: list[tuple[Source, Source, pl.Series]] = []
        self._failed: set[str] = set()

    def read(
        self, file: Input, source: Source, warnings: list[str], advance: Callable[[float], None]
    ) -> None:
        """Index a file. If that fails, `finish` brings back the text that the source had."""
        name, is_new = source.source, source.source not in self._catalogue.sources
        self._indexer.drop(name)
        source.copy_of = None
        if (holder := self._holders.get(_work(source))) and holder.source != name:
            source.format, source.copy_of, source.items = holder.format, holder.source, None
            advance(file.size)
        else:
            self._failed.add(name)
            source.format, source.items, file.on_progress = document_format(file), 0, advance
            namesake, parts = self._gone.get(Path(str(source.path)).name) if is_new else None, []
            for frame in read_documents(file, source.format, warnings, self._corpus.language.code):
                self._indexer.add(name, frame)
                source.items += frame.height
                parts += [text_parts(frame["text"])] if namesake else []
            self._failed.remove(name)
            self._holders[_work(source)] = source
            if namesake and parts:
                self._compared.append((namesake, source, pl.concat(parts)))
        self._catalogue.add(source)

    def add_chunks(self, name: str, chunks: pl.DataFrame) -> None:
        """Text that is as it was stays in its segments, so that new edges leave the other verdicts fresh."""
        earlier, digest = self._catalogue.chunks.pop(name, None), frame_digest(chunks)
        if chunks.height:
            self._catalogue.chunks[name] = Source(name, None, "graph", None, digest, chunks.height)
            if earlier is None or earlier.digest != digest or name in self.damaged:
                self._indexer.drop(name)
                text = cleaned_column(chunks["text"], self._corpus.language.code)
                self._indexer.add(name, chunks.with_columns(text))

    def next_versions(self) -> Iterator[tuple[Source, Source]]:
        """Each source whose file is gone, with the new file of that name that has much of its text."""
        pairs = [pair for pair in self._compared if self._catalogue.sources.get(pair[0].source) is pair[0]]
        stored: dict[str, list[pl.Series]] = {}
        for name, documents in self._stored({old.source for old, *_ in pairs}):
            stored.setdefault(name, []).append(text_parts(documents["text"]))
        for old, new, parts in pairs:
            if old.source in stored and is_next_version(
                pl.concat(stored[old.source]), parts, is_namesake(old, new.path)
            ):
                del stored[old.source]
                yield old, new

    def finish(self) -> None:
        """Drop the text of what has left the catalogue. A copy of it, if there is one, takes it over."""
        sources = self._catalogue.sources
        for name in self._failed:
            self._indexer.drop(name)
        for name in self._failed & self.damaged:
            self._catalogue.remove(name)
        for name in {name for entry in self._corpus.catalogue for name in entry["words"]}:
            kept = sources.get(name)
            if kept is None or (kept.kind != "corpus" and name not in self._catalogue.chunks):
                self._indexer.drop(name)
        heirs = {
            name: sources[name] for name in self._failed if name in sources and not sources[name].copy_of
        }
        for source in sources.values():
            holder = sources.get(source.copy_of or "")
            if source.copy_of and (not holder or holder.kind != "corpus" or holder.digest != source.digest):
                heir = heirs.setdefault(source.copy_of, source)
                source.copy_of = None if heir is source else heir.source
        for name in heirs.keys() & self.damaged:
            self._catalogue.remove(heirs.pop(name).source)
        self._hand_over(heirs)

    def _hand_over(self, heirs: Mapping[str, Source]) -> None:
        for heir in heirs.values():
            heir.items = 0
        for name, documents in self._stored(heirs):
            self._indexer.add(heirs[name].source, documents)
            heirs[name].items = (heirs[name].items or 0) + documents.height
        self._catalogue.renamed |= {name: heir.source for name, heir in heirs.items() if name != heir.source}

    def _stored(self, names: Collection[str]) -> Iterator[tuple[str, pl.DataFrame]]:
        from kg.corpus.segment import Segment

        for entry in self._corpus.catalogue:
            if not entry["words"].keys().isdisjoint(names):
                documents = Segment(self._corpus.folder, entry, self._corpus.language).whole_documents()
                for (name,), rows in documents.filter(pl.col("source").is_in(list(names))).group_by(
                    "source", maintain_order=True
                ):
                    yield str(name), rows


def _work(source: Source) -> tuple[str | None, str]:
    """What a document shares with its copies."""
    return source.digest, original_stem(source.path or "")
