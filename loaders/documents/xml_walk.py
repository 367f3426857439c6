"""Walking XML from tag to tag without a tree, so that memory follows only the text that is kept."""

from collections.abc import Iterable
from html.entities import html5
from xml.parsers import expat

from kg.loaders.documents.running_text import MAX_DEPTH, TOO_DEEP
from kg.loaders.inputs import Input


class XmlWalk:
    """A subclass hears of each element, by its name without the prefix, and of the text between."""

    def __init__(self) -> None:
        self.open: list[str] = []
        """The elements around the present one, outermost first."""

    def start(self, tag: str, attributes: dict[str, str]) -> bool:
        """Return False to skip the element, with all that is in it."""
        return True

    def end(self, tag: str) -> None:
        pass

    def text(self, text: str) -> None:
        pass

    def walk(self, file: Input, chunks: Iterable[bytes]) -> None:
        skipped = 0

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal skipped
            tag = name.rpartition(":")[2]
            if len(self.open) + skipped > MAX_DEPTH:
                raise file.error(TOO_DEEP)
            if skipped or not self.start(tag, attributes):
                skipped += 1
            else:
                self.open.append(tag)

        def end(_name: str) -> None:
            nonlocal skipped
            if skipped:
                skipped -= 1
            else:
                self.end(self.open.pop())

        def text(text: str) -> None:
            if not skipped:
                self.text(text)

        def declared(name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
            if value and (len(value) > 200 or "&" in value):
                raise file.error(f"its entity &{name}; is long or holds others. Write its text in its place.")

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = text, declared
        # No DTD is read. Those of publishers name characters as HTML does.
        parser.SkippedEntityHandler = lambda name, _: text(html5.get(f"{name};", " "))
        try:
            for chunk in chunks:
                parser.Parse(chunk)
            parser.Parse(b"", True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise file.error(f"the file is damaged ({error}). Save it again.") from None
