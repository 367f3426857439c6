"""Bytes to text: the right text, or a refusal. No encoding is ever guessed."""

import codecs

from kg.errors import InputError

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
WIDE_MARKS = tuple(_MARKS)
# These have the same byte in Windows-1252 and in Windows-1250, so it does not matter which wrote them.
_CERTAIN = {sign.encode("cp1252"): sign for sign in "€…‘’“”•–—™\xa0§©«\xad®°±µ·»×ÁÂÄÇÉËÍÎÓÔÖÚÜßáâäçéëíîóôöúü"}


class EncodingError(InputError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line, self.problem = line, problem


def encoding_of(content: bytes) -> str:
    """The encoding of its byte-order mark, or else UTF-8."""
    return next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8-sig")


def decoded(content: bytes) -> str:
    """Text with `\\n` line ends."""
    return content.decode(encoding_of(content), "kg.stray").replace("\r\n", "\n").replace("\r", "\n")


def _stray(error: UnicodeError) -> tuple[str, int]:
    """What a byte means that is not valid in the encoding."""
    assert isinstance(error, UnicodeDecodeError)
    content, at = error.object, error.start
    if error.encoding == "utf-8" and (sign := _CERTAIN.get(content[at : at + 1])):
        return sign, at + 1
    before = content[:at].decode(error.encoding, "replace")
    near = before.rpartition("\n")[2][-20:] + "\ufffd"
    raise EncodingError(
        before.count("\n") + 1,
        f"it is not valid {error.encoding.upper()}, and the byte 0x{content[at]:02X} in {near!r} is a "
        'different character in each other encoding. Save it as UTF-8 (in Excel, "CSV UTF-8").',
    )


codecs.register_error("kg.stray", _stray)
