"""Answer the parent's calls, one at a time, for as long as the parent lives."""

import os
import pickle
import sys
import time
from operator import attrgetter
from queue import SimpleQueue
from threading import Thread
from types import SimpleNamespace
from typing import Any

import jpype

from kg.errors import KgError, StoreError
from kg.store.arcade.jvm import runtime
from kg.store.arcade.jvm.reader import QueryRunner
from kg.store.arcade.jvm.server import BoltService
from kg.store.arcade.jvm.writer import Writer


def _listen(calls: SimpleQueue[Any]) -> None:
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _die_with(parent: int) -> None:
    # The pipe alone would not do: it stays open in any process that the parent has forked.
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def answer(options: list[str]) -> None:
    # The JVM writes its last words to standard output, so replies need a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=[calls], daemon=True).start()
    Thread(target=_die_with, args=[os.getppid()], daemon=True).start()
    runtime.start(options)
    parts = SimpleNamespace(reader=QueryRunner(), writer=Writer(), server=BoltService(), runtime=runtime)
    while True:
        name, arguments = calls.get()
        try:
            reply = attrgetter(name)(parts)(*arguments)
        except KgError as error:
            reply = error
        except jpype.JException as error:
            reply = StoreError(f"The Cypher engine failed: {runtime.message_of(error)}")
        pickle.dump(reply, replies)
        replies.flush()
