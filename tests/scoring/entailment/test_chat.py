"""`--reader`, against a stand-in for an OpenAI-compatible server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kg.errors import InputError
from kg.scoring.entailment.chat import reader_address

KEY = "sk-very-secret"
TEXT = "Gates fundou a Microsoft.  A baleia não é um peixe."


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        status, content = self.server.answer(json.loads(body["messages"][-1]["content"]))
        self.reply(status, {"choices": [{"message": {"role": "assistant", "content": content}}]})

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def honest(question):
    if "baleia" in question["claim"]:
        return 200, '```json\n{"quotation": "A baleia não é um peixe.", "verdict": "denied"}\n```'
    return 200, '<think>{hm}</think>{"quotation": "fundou a Microsoft. A baleia", "verdict": "stated"}'


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("KG_READER_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.models, running.answer = [], ["tiny"], honest
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def loaded(workspace, tmp_path):
    (tmp_path / "t.txt").write_text(TEXT, "utf-8")
    (tmp_path / "t.csv").write_text(
        "subject,relation,object\nMicrosoft,FUNDADA_POR,Gates\nbaleia,is_a,peixe\n"
    )
    workspace.load(tmp_path / "t.txt", tmp_path / "t.csv", lang="pt")
    return workspace


def verdicts(workspace):
    return workspace.triples().sort("object")["status"].to_list()


def test_the_users_model_reads_and_the_key_is_shown_nowhere(loaded, server, run):
    done = run("validate", "--reader", server.url)
    assert verdicts(loaded) == ["valid", "invalid"]
    assert all(" ".join(quoted.split()) in " ".join(TEXT.split()) for quoted in loaded.triples()["evidence"])
    assert {(path, key, body["model"]) for path, key, body in server.requests} == {
        ("/v1/chat/completions", f"Bearer {KEY}", "tiny")
    }
    assert KEY not in done.stdout + done.stderr
    assert not any(KEY.encode() in path.read_bytes() for path in loaded.path.rglob("*") if path.is_file())


def test_replies_are_cached(loaded, server):
    loaded.validate(reader=server.url)
    loaded.validate(rescore=True)
    loaded.explain("baleia", "is_a", "peixe")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "answer",
    [(400, ""), (200, "Certainly!"), (200, None), (200, '{"quotation": "Made up.", "verdict": "stated"}')],
)
def test_a_failure_is_unknown_and_is_tried_again(loaded, server, answer):
    server.answer = lambda question: answer
    loaded.validate(reader=server.url)
    assert verdicts(loaded) == ["unknown", "unknown"]
    assert loaded.triples()["reason"].str.starts_with("the reader failed").all()
    server.answer = honest
    loaded.validate()
    assert verdicts(loaded) == ["valid", "invalid"]


def test_naming_a_measure_stops_the_sending(loaded, server, tmp_path):
    loaded.validate(reader=server.url)
    (tmp_path / "more.txt").write_text("A baleia come peixe.")
    loaded.load(tmp_path / "more.txt")
    loaded.validate("webp")
    loaded.explain("baleia", "is_a", "peixe")
    loaded.validate("confidence")
    assert len(server.requests) == 2


def test_a_graph_that_others_scored_cannot_make_this_folder_send_text(loaded, server):
    loaded.validate(reader=server.url)
    with loaded.state.writing() as change:
        del change.local.meta["readers"]
    with pytest.raises(InputError, match="which this workspace has not used"):
        loaded.validate(rescore=True)


def test_a_server_with_several_models_needs_one_named(loaded, server):
    server.models = ["small", "large"]
    with pytest.raises(InputError, match="small, large"):
        loaded.validate(reader=server.url)
    loaded.validate(reader=f"{server.url}/v1?model=large")
    assert {body["model"] for _, _, body in server.requests} == {"large"}


@pytest.mark.parametrize(
    "url", ["localhost:1", f"http://me:{KEY}@localhost/v1", f"http://localhost/v1?key={KEY}"]
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(InputError) as error:
        reader_address(url)
    assert KEY not in str(error.value)
