"""A real Dask scheduler and its workers, each a process, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest

from conceptmatch import ConceptMatchError, Document, Mention, Ontology
from conceptmatch.batch import cluster
from conceptmatch.batch.cluster import map_on_cluster
from conceptmatch.settings import AnnotatorSettings
from conceptmatch.tuning.sweep import sweep

distributed = pytest.importorskip("distributed", reason="needs the dask extra")

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """Its address, and the processes of three workers by their ids."""
    folder = tmp_path_factory.mktemp("cluster")
    # The workers unpickle this module's functions.
    env = {
        **os.environ,
    }

    def start(role, *arguments):
        command = [sys.executable, "-m", "dask", role, *LOOPBACK, "--scheduler-file", "s.json", *arguments]
        return subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(3)]
    try:
        with distributed.Client(scheduler_file=str(folder / "s.json"), set_as_default=False) as client:
            client.wait_for_workers(3, timeout=120)
            address = client.scheduler.address
        yield address, {process.pid: process for process in processes[1:]}
    finally:
        for process in processes:
            process.kill()
            process.wait()


class Counted:
    """Notes each process that unpickles it."""

    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        with state["log"].open("a") as stream:
            stream.write(f"{os.getpid()}\n")


def slowly(shared, item):
    time.sleep(0.05)
    return item, os.getpid()


def refuse(shared, item):
    raise ConceptMatchError(f"No {item}.")


def test_results_come_in_order_when_a_worker_is_stopped_part_way(scheduler, tmp_path):
    address, workers = scheduler
    results = []
    for result in map_on_cluster(address, slowly, Counted(tmp_path / "log"), range(60)):
        results.append(result)
        if len(results) == 10:
            workers[result[1]].kill()
    assert [item for item, _ in results] == list(range(60))
    received = (tmp_path / "log").read_text().split()
    assert 2 <= len(received) == len(set(received))


def test_an_error_comes_back_as_it_was_raised(scheduler):
    with pytest.raises(ConceptMatchError, match=r"^No way\.$"):
        list(map_on_cluster(scheduler[0], refuse, None, ["way"]))


def test_annotation_equals_a_local_run(scheduler, run, tmp_path):
    (tmp_path / "terms.csv").write_text("id,name\nCL:1,mast cell\n")
    for n in range(3):
        lines = (json.dumps({"id": f"{n}-{k}", "text": "Mast cells. " + "x " * 900}) for k in range(300))
        (tmp_path / f"{n}.jsonl").write_text("\n".join(lines))
    arguments = "annotate", "-d", "terms.csv", "--preset", "conceptmapper", "2.jsonl", "0.jsonl", "1.jsonl"
    local = run(*arguments).stdout
    assert len(local.splitlines()) == 901
    assert run(*arguments, "--scheduler", scheduler[0]).stdout == local


def test_a_sweep_equals_a_local_one(scheduler):
    documents = [Document("a", "Mast cells and a mast cell", (Mention("CL:1", ((0, 10),)),))]
    grid = {
        "stemmer": ["none", "porter", lambda word: word.rstrip("s")],
        "case_match": ["ignore", "sensitive"],
    }
    arguments = Ontology({"CL:1": "mast cell"}), documents, AnnotatorSettings(), grid
    local = sweep(*arguments, jobs=1).counts
    assert local[:, 0, 0].tolist() == [0, 0, 1, 0, 1, 0]
    assert sweep(*arguments, scheduler=scheduler[0]).counts.tolist() == local.tolist()


def test_no_scheduler_there(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(ConceptMatchError, match="No Dask scheduler answers"):
            list(map_on_cluster(f"127.0.0.1:{ours.getsockname()[1]}", slowly, None, [1]))


def test_no_address():
    with pytest.raises(ConceptMatchError, match="missing port"):
        list(map_on_cluster("127.0.0.1", slowly, None, [1]))


def test_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ConceptMatchError, match="needs the dask extra"):
        list(map_on_cluster("", slowly, None, [1]))
