"""A real server on a loopback port, in a thread of this process."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.gold import SAMPLE

MARKUP = '<img src=x onerror="alert(1)">'
FINDINGS = f"""format-version: 1.2
ontology: hp
data-version: 2025

[Term]
id: HP:1
name: abnormality

[Term]
id: HP:2
name: pain
def: "An unpleasant feeling {MARKUP.replace('"', "'")}" []
synonym: "ache" EXACT []
xref: UMLS:C0030193
is_a: HP:1

[Term]
id: HP:3
name: chest pain
is_a: HP:2

[Term]
id: HP:4
name: {MARKUP}
synonym: "fever" EXACT []
is_a: HP:1
"""


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabularies")
    (folder / "hp.obo").write_text(FINDINGS, encoding="utf-8")
    (folder / "own.csv").write_text("id,name\nmine/1,widget\nmine/2,1234\n", encoding="utf-8")
    return [f"CL={SAMPLE.ontology_path('CL')}", str(folder / "hp.obo"), f"Own={folder / 'own.csv'}"]


@pytest.fixture(scope="session")
def serving(sources):
    for module in "fastapi", "requests":
        pytest.importorskip(module, reason="needs the serve and test extras")
    import requests
    import uvicorn

    from conceptmatch.service import server
    from conceptmatch.service.app import App
    from conceptmatch.service.engine import Engine
    from conceptmatch.service.guard import Access
    from conceptmatch.service.store import Store
    from conceptmatch.service.vocabularies import Vocabularies

    vocabularies = Vocabularies.open(sources)

    @contextmanager
    def serving(corrections, vocabularies=vocabularies, **access):
        engine = Engine(vocabularies, Store(corrections, vocabularies))
        running = uvicorn.Server(server.config(App(engine), Access(**access)))
        with server.listen("127.0.0.1", 0) as listener, requests.Session() as session:
            port, session.trust_env = listener.getsockname()[1], False
            url = f"http://127.0.0.1:{port}"
            thread = threading.Thread(target=running.run, args=([listener],))
            thread.start()
            try:
                yield SimpleNamespace(
                    url=url,
                    port=port,
                    engine=engine,
                    corrections=corrections,
                    get=lambda path, **how: session.get(url + path.removeprefix(url), timeout=300, **how),
                    post=lambda path, **how: session.post(url + path, timeout=300, **how),
                    delete=lambda path: session.delete(url + path, timeout=300),
                )
            finally:
                running.should_exit = True
                thread.join()

    return serving


@pytest.fixture(scope="session")
def _site(serving, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("site") / "corrections.csv") as site:
        yield site


@pytest.fixture
def site(_site):
    _site.corrections.unlink(missing_ok=True)
    return _site


def refused(reply, status, cause):
    assert (reply.status_code, reply.json()["status"]) == (status, status), reply.text
    assert cause in reply.json()["errors"][0], reply.text
