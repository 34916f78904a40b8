import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest

from amr_gs_allen.amr.transforms.spotlight import URL_VARIABLE, Link, Spotlight
from amr_gs_allen.amr.transforms.wiki import Wiki
from amr_gs_allen.errors import AmrError

PAGES = {"Paris": "Paris", "Zürich": "Z%C3%BCrich", "Obama": "Barack_Obama"}


def named(name, wiki=None, concept="city"):
    return f'(c / {concept} {f":wiki {wiki}" if wiki else ""} :name (n / name :op1 "{name}"))'


def fitted(example, graphs, **options):
    wiki = Wiki(**options)
    wiki.fit([example("x", graph) for graph in graphs])
    return wiki


@pytest.mark.parametrize(
    "name, concept, link",
    [("ROME", "city", '"Rome"'), ("Oz", "city", "-"), ("Oz", "ship", "-"), ("Ras", "enzyme", None)],
)
def test_links_follow_the_training_data(example, differences, name, concept, link):
    graphs = [named("Rome", '"Rome"')] * 2 + [named("Rome", "-"), named("Raf", None, "enzyme")]
    wiki, gold = fitted(example, graphs), example("x", named(name, link, concept))
    bare = wiki.apply(gold.graph, gold.sentence)
    assert not differences(bare, named(name, None, concept))
    assert not differences(wiki.restore(bare, gold.sentence), gold.graph)


@pytest.mark.parametrize("link, restore", [(None, True), ('"Rome"', False)])
def test_nothing_is_restored(example, link, restore):
    wiki = fitted(example, [named("Rome", link)], restore=restore)
    for case in (example("x", named("Rome")), example("x", named("Oz"))):
        assert wiki.restore(case.graph, case.sentence) == case.graph


class StandIn(BaseHTTPRequestHandler):
    """Answers as Spotlight does: numbers as strings, and offsets in UTF-16 units."""

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        (text,) = form["text"]
        self.server.texts.append(text)
        if self.path == "/slow":
            self.server.finished.wait(10)
            return
        if self.path == "/busy" or self.headers["Accept"] != "application/json":
            self.send_error(503)
            return
        resources = [
            {
                "@URI": f"http://dbpedia.org/resource/{PAGES[match[0]]}",
                "@surfaceForm": match[0],
                "@offset": str(len(text[: match.start()].encode("utf-16-le")) // 2),
            }
            for match in re.finditer("|".join(PAGES), text)
        ]
        answer = {"@text": text} | ({"Resources": resources} if resources else {})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"<html>" if self.path == "/page" else json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.texts, server.finished = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_only_sentences_with_unknown_names_are_sent(example, differences, server, monkeypatch):
    wiki = fitted(example, [named("Paris", '"Paris,_Texas"')])
    cases = [example(f"see {name}", named(name)) for name in ("Paris", "Obama", "Oz")]
    inputs = [case.graph for case in cases], [case.sentence for case in cases]
    wiki.restore_all(*inputs)
    assert server.texts == []
    monkeypatch.setenv(URL_VARIABLE, f"{server.url}/rest/annotate")
    expected = named("Paris", '"Paris,_Texas"'), named("Obama", '"Barack_Obama"'), named("Oz", "-")
    assert not any(map(differences, wiki.restore_all(*inputs), expected))
    assert server.texts == ["see Obama\n\nsee Oz"]


def test_batches_keep_each_link_with_its_text(server):
    texts = ["😀" * 9 + " Paris", "a&b=c", "Zürich", "a&b=c", "nothing here, at some length"]
    links = Spotlight(server.url, batch_characters=30).links(texts)
    assert links == [[Link("Paris", "Paris")], [], [Link("Zürich", "Zürich")], [], []]
    assert server.texts == ["\n\n".join(texts[:3]), texts[4]]


@pytest.mark.parametrize(
    "path, cause", [("slow", "timed out"), ("busy", "Service Unavailable"), ("page", "in JSON")]
)
def test_a_failing_server_is_a_clear_error(server, path, cause):
    with pytest.raises(AmrError, match=f"{cause}.*{URL_VARIABLE}"):
        Spotlight(f"{server.url}/{path}", timeout=0.1 if path == "slow" else 20).links(["Paris"])


def test_the_address_must_be_a_web_address():
    with pytest.raises(AmrError, match="must be like"):
        Spotlight("spotlight")
