"""Stand-ins on loopback for MediaWiki's search and for infini-gram, written from their docs and source."""

import json
import re
import socket
import sqlite3
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

_PARAGRAPH_BITS = 16


class Library:
    """Documents in SQLite's full-text index, a row a paragraph."""

    def __init__(self, documents, path=":memory:"):
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE t USING fts5(text)")
        self._db.execute("INSERT INTO t(t, rank) VALUES ('hashsize', 128000000)")
        self.documents = self.words = 0
        for text in documents:
            rows = enumerate(text.split("\n"), self.documents << _PARAGRAPH_BITS)
            self._db.executemany("INSERT INTO t(rowid, text) VALUES (?, ?)", rows)
            self.documents += 1
            self.words += text.count(" ") + 1
        self._db.commit()

    def holding(self, phrase):
        """The documents that have these words in a row, in any case and with any punctuation."""
        return {document for (document,) in self._matches(f"DISTINCT rowid >> {_PARAGRAPH_BITS}", phrase)}

    def occurrences(self, phrase):
        """How often these very characters stand in the text, as whole words."""
        exactly = re.compile(rf"{re.escape(phrase)}(?<!\w.{{{len(phrase)}}})(?!\w)")
        return sum(len(exactly.findall(text)) for (text,) in self._matches("text", phrase))

    def _matches(self, columns, phrase):
        quoted = '"' + phrase.replace('"', '""') + '"'
        return self._db.execute(f"SELECT {columns} FROM t WHERE t MATCH ?", [quoted])


@dataclass
class Request:
    path: str
    fields: dict
    headers: dict


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict | None = None


class StandIn:
    """A server that records its `requests`. `fault(request)` may give a reply in place of the right one."""

    def __init__(self, library=None):
        self.library, self.requests, self.fault = library, [], lambda request: None
        standin, lock = self, threading.Lock()
        self._connections = deque()

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
                fields = json.loads(self.rfile.read(length)) if length else dict(parse_qsl(url.query))
                request = Request(url.path, fields, dict(self.headers))
                with lock:
                    standin.requests.append(request)
                    reply = standin.fault(request) or standin.answer(request)
                body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
                self.send_response_only(reply.status)
                for header in {"Content-Length": str(len(body)), **(reply.headers or {})}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def setup(self):
                super().setup()
                standin._connections.append(self.connection)

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, request):
        return Reply("not found", 404)

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Wiki(StandIn):
    extensions = ("CirrusSearch", "Elastica")

    @property
    def address(self):
        return f"mediawiki:{self.origin}/w/api.php"

    @property
    def queries(self):
        return [request.fields["srsearch"] for request in self.requests if "srsearch" in request.fields]

    def answer(self, request):
        if request.fields.get("meta") == "siteinfo":
            extensions = [{"type": "other", "name": name} for name in self.extensions]
            statistics = {
                "articles": self.library.documents,
                "cirrussearch-article-words": self.library.words,
            }
            return Reply(
                {"batchcomplete": True, "query": {"statistics": statistics, "extensions": extensions}}
            )
        query = request.fields["srsearch"]
        if len(query) > 300:
            return Reply({"error": {"code": "cirrussearch-query-too-long"}})
        # Anything else would mean something to CirrusSearch that kg does not intend.
        phrase = r'"[^"\\*?~:]+"'
        if not re.fullmatch(rf"{phrase}(?: OR {phrase})*|{phrase} {phrase}", query):
            return Reply({"error": {"code": "not-a-plain-query"}})
        found = [self.library.holding(text) for text in query.split('"')[1::2]]
        hits = set.intersection(*found) if '" "' in query else set.union(*found)
        return Reply({"batchcomplete": True, "query": {"searchinfo": {"totalhits": len(hits)}, "search": []}})


class InfiniGram(StandIn):
    max_clause_freq = 50_000

    @property
    def address(self):
        return f"infini-gram:{self.origin}/?index=v4_standin"

    @property
    def queries(self):
        return [request.fields["query"] for request in self.requests]

    def answer(self, request):
        if request.fields["index"] != "v4_standin":
            return Reply({"error": f"[Flask] Invalid index: {request.fields['index']}"}, 400)
        query = request.fields["query"]
        phrases = query.split(" OR ")
        if len(query) > 1000 or len(phrases) > 4 or " AND " in query:
            return Reply({"error": "Please enter at most 4 terms in each disjunctive clause!"})
        count = sum(map(self.library.occurrences, phrases)) if query else self.library.words
        if len(phrases) > 1 and count > self.max_clause_freq:
            # The engine scales its sample by a whole number.
            return Reply({"count": count - count % self.max_clause_freq, "approx": True})
        return Reply({"count": count, "approx": False, "latency": 0.1})
