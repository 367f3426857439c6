"""What `--counts` names: a kind of service, its URL and its settings, apart from any credentials."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from kg.errors import InputError, require_choice

_INFINI_GRAM = "https://api.infini-gram.io/"
_KINDS = {
    "wikipedia": "mediawiki",
    "mediawiki": "mediawiki",
    "infini-gram": "infini-gram",
    "opensearch": "opensearch",
    "elasticsearch": "opensearch",
}
# Each kind has at most one setting that changes its counts.
_SETTINGS = {"infini-gram": ("index", "v4_dolma-v1_7_llama"), "opensearch": ("field", "text")}
_FORMS = (
    "corpus, wikipedia, wikipedia:LANG, mediawiki:https://HOST/w/api.php, infini-gram, infini-gram:INDEX, "
    "infini-gram:URL, or opensearch:https://HOST:9200/INDEX?field=FIELD"
)


@dataclass(frozen=True)
class Address:
    kind: str
    url: str
    setting: str = ""
    """infini-gram's index, or OpenSearch's field."""
    rate: int | None = None
    """The user's limit on requests a minute."""
    login: tuple[str, str] | None = field(default=None, repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def wikipedia(self) -> str | None:
        """The edition's code, if this is Wikipedia."""
        edition = re.fullmatch(r"https://([a-z-]+)\.wikipedia\.org/w/api\.php", self.url)
        return edition[1] if edition else None

    @property
    def name(self) -> str:
        """One spelling for each source of counts, which `parse_address` reads back."""
        if self.wikipedia:
            return f"wikipedia:{self.wikipedia}"
        if self.url == _INFINI_GRAM:
            return f"infini-gram:{self.setting}"
        query = f"?{urlencode({_SETTINGS[self.kind][0]: self.setting})}" if self.setting else ""
        return f"{self.kind}:{self.url}{query}"

    @property
    def remembered(self) -> str:
        """The name, with the rate."""
        joint = "&" if "?" in self.name else "?"
        return self.name if self.rate is None else f"{self.name}{joint}rate={self.rate}"


def parse_address(text: str, lang: str) -> Address:
    """Read a service's address. No error repeats it, since it may hold a password."""
    text, login = _without_login(text.strip())
    place, _, query = text.partition("?")
    word, _, rest = place.partition(":")
    word = word.lower()
    if word in ("http", "https"):
        word, rest = "mediawiki" if place.endswith("api.php") else "opensearch", place
    if word not in _KINDS:
        if re.fullmatch(r"[\w-]+", place):
            require_choice("count source", word, ["corpus", *_KINDS])
        raise InputError(f"That is not the address of a count source. Give {_FORMS}.")
    kind = _KINDS[word]
    key, setting = _SETTINGS.get(kind, ("rate", ""))
    if word == "wikipedia" and re.fullmatch(r"([A-Za-z]+(-[A-Za-z]+)*)?", rest):
        rest = f"https://{(rest or lang).lower()}.wikipedia.org/w/api.php"
    elif kind == "infini-gram" and re.fullmatch(r"[\w.-]*", rest):
        rest, setting = _INFINI_GRAM, rest or setting
    options = dict(parse_qsl(query, keep_blank_values=True))
    if options.keys() - {key, "rate"} or not all(options.values()):
        known = " and ".join(f"{name}=..." for name in dict.fromkeys((key, "rate")))
        raise InputError(f"After its `?`, the address of {word} takes only {known}")
    rate = options.pop("rate", None)
    if rate is not None and not re.fullmatch(r"[1-9][0-9]{0,8}", rate):
        raise InputError("The rate in the address must be a whole number of requests a minute, from 1 up.")
    return Address(kind, _url(rest, kind), options.get(key, setting), int(rate) if rate else None, login)


def _without_login(text: str) -> tuple[str, tuple[str, str] | None]:
    # Up to the last @, since people paste passwords that hold /, ? or @ without encoding them.
    found = re.fullmatch(r"([\w:-]*?://)(.*)@(.*)", text, re.DOTALL)
    if found is None:
        return text, None
    user, _, password = found[2].partition(":")
    return found[1] + found[3], (unquote(user), unquote(password))


def _url(text: str, kind: str) -> str:
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s@#]", text):
        raise InputError(f"The address has no usable URL. Give {_FORMS}.")
    path = parts.path.rstrip("/")
    if kind == "opensearch" and not path:
        raise InputError("The address names no index. Give opensearch:https://HOST:9200/INDEX?field=FIELD.")
    if kind == "mediawiki" and not path.endswith("api.php"):
        raise InputError("A wiki's address is that of its API, such as mediawiki:https://HOST/w/api.php.")
    return f"{parts.scheme}://{parts.netloc.lower()}{path or '/'}"
