"""The questions of `kg judge`. They show no score, so that an evaluation of the scores stays fair."""

import sys
from collections.abc import Collection, Sequence
from contextlib import suppress

import typer

from kg.cli.output import printable
from kg.errors import KgError
from kg.jobs.judge import rater_name
from kg.model import RELATED
from kg.workspace import Workspace

Statement = tuple[str, str, str]

_TRIPLE_ANSWERS = {"0": 0, "1": 1, "2": 2, "n": 0, "y": 2}
_TERM_ANSWERS = {"n": 0, "y": 2, "0": 0, "2": 2}
_TRIPLE_KEYS = "0 incorrect, 1 incomplete or too general, 2 correct"
_TERM_KEYS = "y similar, n not similar"
_OTHER_KEYS = "e examples, s skip, u undo, q quit"
_EXAMPLES = 4


class Interview:
    def __init__(self, workspace: Workspace, rater: str | None) -> None:
        self._workspace, self._rater = workspace, rater_name(rater)
        self._judged: set[Statement] = set()

    def run(self, waiting: Sequence[Statement]) -> None:
        if not waiting:
            _say("Nothing is left for you to judge.")
            return
        with suppress(EOFError, KeyboardInterrupt):
            self._ask_all(waiting)
        _say(f"\nSaved {len(self._judged):,} judgments. `kg evaluate` compares them with the scores.")

    def _ask_all(self, waiting: Sequence[Statement]) -> None:
        of_terms = waiting[0][1] == RELATED
        answers, keys = (_TERM_ANSWERS, _TERM_KEYS) if of_terms else (_TRIPLE_ANSWERS, _TRIPLE_KEYS)
        _say(f"{keys}; {_OTHER_KEYS}")
        at = 0
        while at < len(waiting):
            subject, relation, object = statement = waiting[at]
            answer = _ask(f"[{at + 1}/{len(waiting)}] {subject}  {'~' if of_terms else relation}  {object}")
            if answer == "u" and at:
                at -= 1
                if waiting[at] in self._judged:
                    self._judged.remove(waiting[at])
                    self._workspace.judge(*waiting[at], None, rater=self._rater)
            elif answer == "e":
                self._show_examples(statement)
            elif answer in answers or answer in ("s", ""):
                if answer in answers:
                    self._workspace.judge(*statement, answers[answer], rater=self._rater)
                    self._judged.add(statement)
                at += 1
                if of_terms and (at == len(waiting) or waiting[at][0] != subject):
                    self._rank(subject)
            else:
                _say(f"{keys}; {_OTHER_KEYS}")

    def _rank(self, seed: str) -> None:
        """Ask for the order of the seed's similar terms, those of earlier sittings among them."""
        terms = self._workspace.votes(rater=self._rater).filter(subject=seed, relation=RELATED, value=2)[
            "object"
        ]
        numbered = {str(number): term for number, term in enumerate(terms, 1)}
        if not numbered:
            return
        _say("\n".join(f"  {number}. {term}" for number, term in numbered.items()))
        if chosen := _ask_order(seed, numbered):
            for number, term in numbered.items():
                rank = chosen.index(number) + 1 if number in chosen else None
                self._workspace.judge(seed, RELATED, term, 2, rater=self._rater, rank=rank)

    def _show_examples(self, statement: Statement) -> None:
        subject, relation, object = statement
        try:
            lines = []
            if relation != RELATED:
                lines = [found["sentence"] for found in self._workspace.explain(*statement)["sentences"][0]]
            for term in () if lines else (subject, object):
                hits = self._workspace.concord(term, _EXAMPLES // 2).select("left", "match", "right")
                lines += [f"{left.rstrip()} [{match}] {right.lstrip()}" for left, match, right in hits.rows()]
        except KgError as error:
            lines = [str(error)]
        _say("\n".join(f"  {line}" for line in lines[:_EXAMPLES] or ["The text has neither term."]))


def _ask_order(seed: str, numbers: Collection[str]) -> list[str]:
    while True:
        chosen = _ask(f"Their numbers, most similar to {seed} first (Enter skips)").replace(",", " ").split()
        if len(set(chosen).intersection(numbers)) == len(chosen):
            return chosen
        _say(f"Give numbers from 1 to {len(numbers)}, each at most once.")


def _ask(question: str) -> str:
    typer.echo(f"{printable(question)}  > ", nl=False, err=True)
    line = sys.stdin.readline()
    if not line or line.strip().lower() == "q":
        raise EOFError
    return line.strip().lower()


def _say(text: str) -> None:
    typer.echo(printable(text), err=True)
