"""What the labels and definitions of concepts say of each other, word by word."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from kg.corpus import lexicon
from kg.corpus.language import Language
from kg.scoring.fit.network import Reals
from kg.scoring.fit.products import matrix

Words = tuple[int, ...]

LINKS = ("genus", "mention", "whole", "head", "synonym_head", "owner", "inside")
"""How one concept names another.

In its definition: as the kind of thing that it is (`genus`), anywhere (`mention`), or after "part of" or
another preposition (`whole`). In its label: as the `head`, as the `owner` ("leaf base", "base of leaf"), or
anywhere `inside`. The clearest case counts 1, and others less.
"""

_TOKEN = r"[\p{L}\p{N}]+|[,.;:()\[\]]"
_LONGEST_NAME, _LONGEST_DEFINITION, _MOST_SYNONYMS, _MOST_NAMESAKES, _STEM = 16, 60, 8, 4, 6
_KINDS = "type kind form sort class category subtype subclass variety instance tipo espécie forma"
_PARTS = "part portion component region segment subdivision constituent located contained parte componente"
_COPULAS = "is are refer mean denote describe represent é são"
_NEGATORS = ("no", "non", "not", "without", "cannot", "não", "sem")
_IN_PHRASE = (lexicon.NOUN, lexicon.GERUND, lexicon.PARTICIPLE, lexicon.NEGATOR, lexicon.POSSESSIVE)
_LINKING = (lexicon.GENITIVE, lexicon.PREPOSITION)


class Wording:
    """Concepts are the rows of a frame with `label`, `synonyms` and `definition`."""

    def __init__(self, concepts: pl.DataFrame, language: Language) -> None:
        self._size, self._head_first = concepts.height, language.head_first
        labels, synonyms, definitions = self._tokenised(concepts, language)
        self._named: dict[Words, list[int]] = defaultdict(list)
        for concept, label in enumerate(labels):
            self._named[label].append(concept)
        for concept, label in enumerate(labels):
            for name in (self._unqualified(label), *synonyms[concept]):
                if concept not in self._named[name][:_MOST_NAMESAKES]:
                    self._named[name].append(concept)
        self._beginnings = {name[:end] for name in self._named for end in range(1, len(name) + 1)}

        self._openers = {name[0] for name in self._named if name}
        self._labels = labels
        self._narrowed: list[tuple[int, int]] = []
        self._found: dict[str, dict[tuple[int, int], float]] = {kind: {} for kind in LINKS}
        genera, heads = [], []
        for concept, label in enumerate(labels):
            heads.append(self._read_name(concept, label, "head"))
            for synonym in synonyms[concept]:
                self._read_name(concept, synonym, "synonym_head")
            genera.append(self._read_definition(concept, definitions[concept], label))
        shape = (self._size, self._size)
        self.links = {
            kind: _cells(list(found), list(found.values()), shape) for kind, found in self._found.items()
        }
        self.narrows = _cells(self._narrowed, 1, shape).sign()
        """Whether a label is another with nothing but modifiers, as "axillary bud" is "bud"."""
        del self._labels, self._narrowed, self._openers, self._found, self._named, self._beginnings

        self.genus_phrases = [" ".join(self._keys[word] for word in genus) for genus in genera]
        self.label_lengths = np.array([len(label) for label in labels], np.float32)
        negators = {word for word, key in enumerate(self._keys) if key in _NEGATORS}
        self.negated = np.array([not negators.isdisjoint(label) for label in labels], np.float32)
        joining = {word for word, kind in enumerate(self._classes) if kind == lexicon.CONJUNCTION}
        self.joined = np.array([not joining.isdisjoint(label) for label in labels], np.bool_)
        self.defined = np.array([bool(words) for words in definitions], np.float32)
        names = [sum(others, label) for label, others in zip(labels, synonyms, strict=True)]
        texts = {
            "label": labels,
            "names": names,
            "definition": definitions,
            "genus": genera,
            "head": heads,
            "first": [label[-1:] if self._head_first else label[:1] for label in labels],
            "genus_head": [genus[:1] if self._head_first else genus[-1:] for genus in genera],
        }
        self.has = {kind: self._stems(rows) for kind, rows in texts.items()}
        """For each kind of text, the stems of each concept, as ones."""
        self.has["all"] = self.has["names"].maximum(self.has["definition"])
        self.has["letters"] = _letter_runs(concepts["label"])
        stems, letters = _rarity(self.has["all"]), _rarity(self.has["letters"])

        def weighted(kind: str, power: int) -> csr_array:
            rows = self.has[kind].multiply(letters if kind == "letters" else stems).tocsr()
            totals = rows.power(power).sum(axis=1) ** (1 / power)
            return rows.multiply(1 / totals.clip(1e-9)[:, None]).tocsr().astype(np.float32)

        self.bags = {kind: weighted(kind, 2) for kind in self.has if kind not in ("names", "letters")}
        """The same, with rare stems weighing more, as unit rows."""
        self.shares = {kind: weighted(kind, 1) for kind in ("label", "letters", "genus", "definition")}
        """The same, as rows that add up to 1."""
        codes = np.random.default_rng(0).integers(1 << 40, size=len(self._keys))
        self.signatures = matrix(*_flat(labels), 1, (self._size, len(codes))).astype(np.int64) @ (
            codes * self._is_content
        )
        """A sum of a number for each word, so that pairs of labels that differ alike have one difference."""

    def _tokenised(
        self, concepts: pl.DataFrame, language: Language
    ) -> tuple[list[Words], list[list[Words]], list[Words]]:
        def tokens(text: pl.Expr, most: int) -> pl.Expr:
            spaced = (
                text.fill_null("").str.slice(0, 20 * most).str.replace_all(r"(\p{Ll})(\p{Lu}\p{Ll})", "$1 $2")
            )
            return spaced.str.to_lowercase().str.extract_all(_TOKEN).list.head(most)

        synonyms = concepts["synonyms"].list.head(_MOST_SYNONYMS)
        texts = pl.concat(
            [
                pl.select(tokens(pl.lit(column), most)).to_series().alias("words")
                for column, most in (
                    (concepts["label"], _LONGEST_NAME),
                    (concepts["definition"], _LONGEST_DEFINITION),
                    (synonyms.filter(synonyms.list.len() > 0).explode(), _LONGEST_NAME),
                )
            ]
        )
        forms = texts.explode().drop_nulls().unique().sort()
        words = lexicon.analyse(forms, language).with_columns(
            form=forms, kind=pl.col("traits") & lexicon.CLASS
        )
        keys = words.group_by("key").agg(pl.col("kind").min()).sort("key")
        self._keys: list[str] = keys["key"].to_list()
        self._classes: list[int] = keys["kind"].to_list()
        self._is_content = (keys["kind"] <= lexicon.VERB).to_numpy()
        self._stem = keys["key"].str.slice(0, _STEM).rank("dense").cast(pl.Int32).to_numpy() - 1
        uses = texts.explode().value_counts().join(words, left_on="words", right_on="form")
        usual = uses.sort("count", "key").group_by(stem=pl.col("key").str.slice(0, _STEM)).last()
        self.stems: list[str] = usual.sort("stem")["key"].to_list()
        """The most usual word for each stem."""
        self._kinds, self._parts, self._copulas = (
            set(keys["key"].is_in(listed.split()).arg_true()) for listed in (_KINDS, _PARTS, _COPULAS)
        )
        numbers = words["key"].rank("dense").cast(pl.Int32) - 1
        rows = texts.list.eval(pl.element().replace_strict(forms, numbers, return_dtype=pl.Int32))
        shared = list(range(len(self._keys)))  # one object for each word, not one for each use
        each = (
            tuple([shared[word] for word in row])
            for first in range(0, len(rows), 10_000)
            for row in rows.slice(first, 10_000).to_list()
        )
        labels, definitions = ([next(each) for _ in range(self._size)] for _ in range(2))
        return labels, [[next(each) for _ in range(n)] for n in synonyms.list.len().fill_null(0)], definitions

    def _unqualified(self, name: Words) -> Words:
        """ "Mercury" for "Mercury (planet)"."""
        opened = [at for at, word in enumerate(name) if at and self._classes[word] == lexicon.OPEN]
        return name[: opened[-1]] if opened and self._classes[name[-1]] == lexicon.CLOSE else name

    def _matches(self, concept: int, words: Words) -> Iterator[tuple[int, int, int, bool]]:
        """Each other concept that `words` name, its start and end, and whether it is in no longer name."""
        covered = 0
        for start in [at for at, word in enumerate(words) if word in self._openers]:
            end, ends = start + 1, []
            while end <= len(words) and (name := words[start:end]) in self._beginnings:
                if name in self._named and (end > start + 1 or self._is_content[name[0]]):
                    ends.append(end)
                end += 1
            for end in reversed(ends):
                others = [o for o in self._named[words[start:end]][:_MOST_NAMESAKES] if o != concept]
                for other in others:
                    yield other, start, end, end > covered
                if others:
                    covered = max(covered, end)

    def _link(self, kind: str, concept: int, other: int, strength: float) -> None:
        found = self._found[kind]
        found[concept, other] = max(strength, found.get((concept, other), 0))

    def _read_name(self, concept: int, name: Words, kind: str) -> Words:
        """Note the concepts that a name holds, and return its head word."""
        breaks = (*_LINKING, lexicon.COMMA, lexicon.OPEN)
        core = next((at for at, word in enumerate(name) if at and self._classes[word] in breaks), len(name))
        last = core
        while last > 1 and (len(key := self._keys[name[last - 1]]) < 3 or key[0].isdigit() or key == "type"):
            last -= 1  # "digit 2", "neuropathy type 1E"
        for other, start, end, longest in self._matches(concept, name):
            strength = 1 if longest else 0.5
            self._link("inside", concept, other, strength)
            if start == 0 if self._head_first else start < last <= end:
                self._link(kind, concept, other, strength)
                if kind == "head" and self._narrows(name, self._labels[other]):
                    self._narrowed.append((concept, other))
            elif start == 0 or (start > core and end == len(name)):
                self._link("owner", concept, other, strength)
        return name[:1] if self._head_first else name[last - 1 : last]

    def _narrows(self, name: Words, other: Words) -> bool:
        head = name[: len(other)] if self._head_first else name[-len(other) :]
        plain = all(self._classes[word] <= lexicon.PARTICIPLE for word in name)
        return plain and head == other != name

    def _read_definition(self, concept: int, words: Words, label: Words) -> Words:
        """Note the concepts that a definition names, and return its genus: "tool" in "a tool that.."."""
        first, last = self._genus_bounds(words, label)
        for other, start, end, longest in self._matches(concept, words):
            if end <= first:
                continue
            strength = 1 if longest else 0.5
            self._link("mention", concept, other, strength / (1 + max(start - first, 0) / 8))
            if start < last:
                heads = start == first if self._head_first else end >= last
                if heads or start <= first:
                    self._link(
                        "genus",
                        concept,
                        other,
                        strength * (1 if start <= first else 0.7) * (1 if heads else 0.4),
                    )
            before = [w for w in words[max(start - 4, 0) : start] if self._classes[w] != lexicon.DETERMINER]
            if before and self._classes[before[-1]] in _LINKING:
                self._link(
                    "whole", concept, other, strength * (1 if self._parts.intersection(before) else 0.4)
                )
        return words[first:last]

    def _genus_bounds(self, words: Words, label: Words) -> tuple[int, int]:
        """Where "hand tool" is in "A rake is a kind of hand tool with teeth"."""
        classes = [self._classes[word] for word in words]
        first = 0
        for at, word in enumerate(words[: len(label) + 5]):
            if classes[at] in (lexicon.OTHER, lexicon.MARK):
                break
            if word in self._copulas and at and set(label) & set(words[:at]):
                first = at + 1
                break
        while first < len(words):
            if words[first] in self._kinds and classes[first + 1 : first + 2] == [lexicon.GENITIVE]:
                first += 2
            elif classes[first] > lexicon.VERB:
                first += 1
            else:
                break
        last = first + 1
        while last < len(words) and classes[last] in _IN_PHRASE:
            # In "a tool used for digging" the participle starts a clause; in "a marrow derived cell" not.
            follows = classes[last + 1] if last + 1 < len(words) else lexicon.MARK
            if classes[last] == lexicon.PARTICIPLE and follows != lexicon.NOUN:
                break
            if classes[last] == lexicon.GERUND and follows == lexicon.DETERMINER:
                break
            last += 1
        return first, min(last, len(words))

    def _stems(self, rows: list[Words]) -> csr_array:
        concept, word = _flat(rows)
        kept = self._is_content[word]
        return matrix(concept[kept], self._stem[word[kept]], 1, (self._size, len(self.stems))).sign()


def _cells(pairs: list[tuple[int, int]], values: list[float] | float, shape: tuple[int, int]) -> csr_array:
    rows, columns = np.array(pairs).reshape(-1, 2).T
    return matrix(rows, columns, values, shape)


def _flat(rows: list[Words]) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    words = np.fromiter((word for row in rows for word in row), np.int32, lengths.sum())
    return np.repeat(np.arange(len(rows), dtype=np.int32), lengths), words


def _letter_runs(labels: pl.Series) -> csr_array:
    """The runs of four letters in each label, by which "adenocarcinoma" resembles "carcinoma"."""
    text = pl.format(" {} ", pl.col("label").str.slice(0, 80).str.to_lowercase())
    runs = (
        labels.to_frame("label")
        .select(text=text, concept=pl.int_range(pl.len()), at=pl.int_ranges(text.str.len_chars().clip(4) - 3))
        .explode("at")
        .select("concept", run=pl.col("text").str.slice(pl.col("at"), 4).rank("dense"))
    )
    return matrix(runs["concept"], runs["run"], 1, (len(labels), runs["run"].to_numpy().max() + 1)).sign()


def _rarity(has: csr_array) -> Reals:
    return np.asarray(np.log((has.shape[0] + 20) / (has.sum(axis=0) + 1)), np.float32)
