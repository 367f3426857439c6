"""Parses written in the test, so that linguistic code is tested without a model."""

from kg import KgError
from kg.corpus.parsing.pipelines import pipeline_folder
from kg.progress import Reporter
from tests.conftest import unavailable


def conllu(*sentences):
    """CoNLL-U from sentences whose tokens read form/POS/head/label, or form/POS/head/label/lemma."""
    blocks = []
    for sentence in sentences:
        rows = []
        for number, token in enumerate(sentence.split(), 1):
            form, pos, head, label, *lemma = token.split("/")
            rows.append(
                f"{number}\t{form}\t{lemma[0] if lemma else form}\t{pos}\t_\t_\t{head}\t{label}\t_\t_\n"
            )
        blocks.append("".join(rows) + "\n")
    return "".join(blocks)


def clause(subject, verb, thing):
    """A subject, a verb and an object, whose last word is its head and the others its adjectives."""
    *modifiers, noun = thing.split()
    adjectives = " ".join(f"{word}/ADJ/{3 + len(modifiers)}/amod" for word in modifiers)
    return f"{subject}/NOUN/2/nsubj {verb}/VERB/0/root {adjectives} {noun}/NOUN/2/obj"


def load_parsed(workspace, *sentences, name="parsed.conllu", lang=None):
    path = workspace.path.with_name(name)
    path.write_text(conllu(*sentences), encoding="utf-8")
    workspace.load(path, lang=lang)
    return path


GARDEN = [
    clause(*words.split(maxsplit=2))
    for words in (
        *(
            f"gardeners {verb} {plant}"
            for verb in ("prune", "water", "plant")
            for plant in ("roses", "vines")
        ),
        *(f"gardeners {verb} sweet peas" for verb in ("water", "sow")),
        *(f"mechanics {verb} {part}" for verb in ("repair", "oil") for part in ("engines", "pumps")),
        "mechanics paint fences",
    )
]


def require_pipeline(name):
    try:
        return pipeline_folder(name, Reporter())
    except KgError as error:
        unavailable(str(error))


class Notes(Reporter):
    """Keeps what a job says."""

    def __init__(self):
        self.said = []

    def notice(self, message):
        self.said.append(message)

    warn = notice
