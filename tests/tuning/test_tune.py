import csv
import html
import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import conceptmatch
from conceptmatch import Annotator, ConceptMatchError, Document, Mention, evaluate, tune
from tests.gold import SAMPLE, lay_out, write_brat

CELLS, GOLD = SAMPLE.ontology_path("CL"), SAMPLE.documents("CL")
SMALL = {"stemmer": ["none", "porter"], "find_all_matches": [False, True]}
COLUMNS = ["tp", "fp", "fn", "precision", "recall", "f1"]
STORED = Path(__file__).parent.parent / "stored" / "results-1"


def counts(system):
    result = evaluate(GOLD, system)
    return [result.tp, result.fp, result.fn]


def page(folder):
    return html.unescape((folder / "report.html").read_text(encoding="utf-8"))


def pasted(folder, part=slice(-3, None), **names):
    """The annotators that the page's pieces of Python make; by default, those of the last grid."""
    for code in re.findall(r"<pre><code>(.*?)</code>", page(folder), re.DOTALL)[part]:
        exec(code, names)
        yield names["annotator"]


def test_the_frame_has_a_row_per_setting_that_annotator_repeats():
    frame = tune(CELLS, GOLD, synonyms="all")
    assert len(frame) == 576 / 2 and "synonyms" not in frame
    for _, row in frame.iloc[::41].iterrows():
        annotator = Annotator(CELLS, preset="conceptmapper", synonyms="all", **row.drop(COLUMNS))
        assert counts(annotator) == row[COLUMNS[:3]].tolist()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"preset": "general", "grid": SMALL, "exclude": ["cell", 'a "quoted" string']},
        {"grid": SMALL, "exclude_ids": ["XCL:1", *(f"OTHER:{n}" for n in range(50))]},
        {"system": "ncbo"},
        {"system": "metamap", "grid": {"gaps": [False, True], "score_filter": [0, 1000]}},
    ],
)
def test_pasted_python_and_preset_files_reproduce_the_best_rows(tmp_path, options):
    frame, system = tune(CELLS, GOLD, out=tmp_path, **options), options.get("system", "conceptmapper")
    for goal, annotator in zip(("f1", "precision", "recall"), pasted(tmp_path), strict=True):
        best = frame.sort_values([goal, "f1"]).iloc[-1]
        preset = tmp_path / "sample-CL" / system / f"{'grid-' * (system == 'conceptmapper')}best-{goal}.toml"
        assert counts(annotator) == counts(conceptmatch.load(CELLS, system=system, preset=preset))
        assert counts(annotator) == best[COLUMNS[:3]].tolist()


def test_own_stemmers_and_strategies(tmp_path):
    def drop_s(word):
        return word.removesuffix("s")

    def nothing(tokens, entries):
        return []

    grid = {"stemmer": [drop_s, lambda w: w, lambda w: w.upper()], "search_strategy": [nothing, "contiguous"]}
    frame = tune(CELLS, GOLD, grid=grid, out=tmp_path)
    assert frame.stemmer.unique().tolist() == ["drop_s", "<lambda> #2", "<lambda> #3"]
    assert frame.tp[frame.search_strategy == "nothing"].sum() == 0
    assert counts(next(pasted(tmp_path, drop_s=drop_s)))[0] == frame.tp.max()


def test_single_changes_add_up_to_the_rows(tmp_path):
    frame = tune(CELLS, GOLD, out=tmp_path).astype(str).map(str.lower)
    best = {k: str(v).lower() for k, v in next(pasted(tmp_path)).settings.items() if k in frame}
    changes = pd.read_csv(tmp_path / "sample-CL/conceptmapper/changes.csv", dtype={"changed to": str})
    assert len(changes) == 11

    def totals(values):
        return frame[(frame[list(values)] == pd.Series(values)).all(axis=1)][["tp", "fp"]].astype(int).iloc[0]

    for _, row in changes.iterrows():
        expected = totals(best | {row.parameter: row["changed to"]}) - totals(best)
        assert [row[f"{k} gained"] - row[f"{k} lost"] for k in ("right", "wrong")] == expected.tolist()
    masking = pd.read_csv(tmp_path / "sample-CL/conceptmapper/masking.csv")
    assert masking["which does the same to"].between(1 / 3, 1).all()


def test_all_systems_are_compared(tmp_path):
    grid = {"stemmer": ["none", "porter"], "min_term_size": iter([1, 5]), "gaps": [False, True]}
    frame = tune(CELLS, GOLD, system="all", grid=grid, with_synonyms=False, out=tmp_path)
    assert frame.system.value_counts().to_dict() == {"metamap": 4, "conceptmapper": 2, "ncbo": 2}
    assert list(frame) == ["system", *grid, *COLUMNS]
    best = pd.read_csv(tmp_path / "sample-CL/systems/best.csv")
    assert best.F1.tolist() == pytest.approx(frame.groupby("system", sort=False).f1.max().tolist())
    assert f"{best.system[best.F1.idxmax()]} does best" in page(tmp_path)
    assert pd.read_csv(tmp_path / "sample-CL/systems/tests.csv").settings.tolist() == ["all", "top quarter"]


@pytest.mark.parametrize(
    ("gold", "options", "said", "unsaid"),
    [
        (GOLD[:1], {"grid": SMALL}, "only one document", "On unseen documents of"),
        (
            [Document("a", "Nothing here.", (Mention("XCL:2", ((0, 7),)),))],
            {},
            "none can be recommended",
            "Annotator(",
        ),
        (
            [Document("a", ""), Document("b", "A cell.")],
            {"grid": SMALL},
            "none can be recommended",
            "Annotator(",
        ),
        (GOLD, {"grid": {}}, "The one setting tried", "Kruskal"),
        (GOLD, {"grid": {"min_length": [1, 2]}}, "No effect", "Interactions"),
        (
            [Document("a", "Void.", (Mention("XCL:2", ((0, 4),)),))],
            {"system": "all", "grid": {}},
            "cannot be compared",
            "does best",
        ),
    ],
)
def test_thin_data_gives_a_report_that_says_what_cannot_be_concluded(tmp_path, gold, options, said, unsaid):
    tune(CELLS, gold, out=tmp_path, **options)
    text = page(tmp_path)
    assert said in text and unsaid not in text and not re.search(r"\b(nan|None)\b", text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gaps": True}, "ConceptMapper-style parameter 'gaps'.*stemmer"),
        ({"grid": {"stemmer": ["snowball"]}}, "none, porter"),
        ({"system": "ncbo", "grid": SMALL}, "NCBO-style parameter 'stemmer'"),
        ({"system": "ctakes"}, "metamap, all"),
        ({"ontology": {"CL:1": "cell"}}, "No gold id is in the ontology.*XCL:1.*CL:1"),
        ({"out": __file__}, "is a file"),
    ],
)
def test_mistakes_name_the_remedy(options, message):
    with pytest.raises(ConceptMatchError, match=message):
        tune(**{"ontology": CELLS, "gold": GOLD} | options)


def test_command(run, tmp_path):
    lay_out(tmp_path)
    arguments = "tune", "-d", "cl.obo", "--gold", "gold", "--out", "out"
    done = run(
        *arguments, "--grid", "stemmer=none,porter", "--grid", "case-match=ignore", "--synonyms", "all"
    )
    expected = tune(
        CELLS, GOLD, grid={"stemmer": ["none", "porter"], "case_match": ["ignore"]}, synonyms="all"
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/sample-CL/conceptmapper.csv"), expected)
    assert f"F1 {expected.f1.max():.3f}" in done.stdout and "report.html" in done.stdout
    (tmp_path / "gold/sample-01.ann").write_text("\nT1\tXCL:2 0 5\tneuron\n")
    assert re.search(r"sample-01\.ann, line 2", run(*arguments, ok=False).stderr)


def test_format_1_keeps_its_layout(tmp_path):
    tune(CELLS, SAMPLE.documents("CL", "dev"), grid=SMALL, out=tmp_path)
    stored, fresh = (json.loads((folder / "results.json").read_text()) for folder in (STORED, tmp_path))
    assert stored["format_version"] == fresh["format_version"] == 1
    assert stored.keys() <= fresh.keys() and stored["sweeps"][0].keys() <= fresh["sweeps"][0].keys()
    for key in "scores", "counts":
        assert (STORED / stored["sweeps"][0][key]).read_text() == (
            tmp_path / stored["sweeps"][0][key]
        ).read_text()
    annotator = Annotator(CELLS, preset=STORED / "sample-CL/conceptmapper/best-f1.toml")
    best = pd.read_csv(STORED / "sample-CL/conceptmapper.csv").f1.max()
    assert evaluate(SAMPLE.documents("CL", "dev"), annotator).f1 == pytest.approx(best)


@pytest.mark.parametrize(
    ("manifest", "message"), [('{"format_version": 2}', "newer"), ("[1]", "left as it is")]
)
def test_a_foreign_manifest_is_not_replaced(tmp_path, manifest, message):
    (tmp_path / "results.json").write_text(manifest)
    with pytest.raises(ConceptMatchError, match=message):
        tune(CELLS, GOLD, out=tmp_path)


NAMES = ["<script>alert(1)</script>", "=1+1", '"><img src=x onerror=alert(1)>', "{{ 7 * 7 }} $x_1^$ 細胞"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A report in which concepts, documents, values and the ontology itself have awkward names."""
    folder = tmp_path_factory.mktemp("awkward")
    terms = [f"[Term]\nid: X:{n}\nname: {name}\n" for n, name in enumerate(["cell", *NAMES])]
    (folder / "x.obo").write_text("\n".join([f"ontology: ../{NAMES[0]}\n", *terms]), encoding="utf-8")
    text = f"Other cells. {' and '.join(NAMES)}."
    mentions = (*(Mention(f"X:{n}", ((0, 5),)) for n in range(1, 5)), Mention("X:0", ((6, 11),)))
    write_brat(folder / "gold", [Document(id, text, mentions) for id in ("=1+1", "<b>")])
    grid = {
        "stemmer": ["none", "porter"],
        "exclude": [[name] for name in NAMES],
        "synonyms": ["exact", "none"],
    }
    tune(folder / "x.obo", folder / "gold", grid=grid, out=folder / "out")
    return folder / "out"


def test_names_stay_text_in_tables_and_paths(awkward):
    assert sorted(path.name for path in awkward.parent.iterdir()) == ["gold", "out", "x.obo"]
    cells = {
        cell
        for path in awkward.rglob("*.csv")
        for row in csv.reader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True))
        for cell in row
    }
    assert {"'=1+1", NAMES[0]} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


def test_the_page_in_a_browser(awkward):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    url, events, requests = (awkward / "report.html").as_uri(), [], []
    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 1200, "height": 800}
        )
        for event in "console", "pageerror", "dialog":
            tab.on(event, lambda message: events.append(message))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(url)
        assert (events, requests) == ([], [url])
        assert tab.locator("script, img").count() == 0
        assert all(name in tab.inner_text("body") for name in NAMES)
        assert tab.locator(".lead").first.bounding_box()["y"] < 300
        assert [plot.bounding_box()["height"] > 150 for plot in tab.locator("svg").all()] == [True] * 3
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        files = [link.get_attribute("href") for link in tab.locator("a.file").all()]
    assert len(files) > 10 and all((awkward / file).is_file() for file in files)


def inflected(*words):
    return [Document(str(n), word, (Mention("X:1", ((0, len(word)),)),)) for n, word in enumerate(words)]


@pytest.mark.parametrize("system", ["conceptmapper", "ncbo"])
def test_the_answer_is_the_default_where_the_grid_has_nothing_as_good(tmp_path, system):
    terms, gold = {"X:1": "nucleus"}, inflected("nuclear", "nuclei", "nucleus")
    frame = tune(terms, gold, system=system, grid={}, out=tmp_path)
    assert frame.f1.max() < 1 and frame.attrs == {"best": {}, "best_f1": 1, "default_f1": 1}
    assert "Use the default, with no flags. It scores F1 1.000" in page(tmp_path)
    [preset] = tmp_path.glob("*/conceptmapper/best-f1.toml")
    for annotator in Annotator(terms, preset=preset), next(pasted(tmp_path, slice(1), ontology=terms)):
        assert evaluate(gold, annotator).f1 == 1


def test_the_defaults_options_are_tried_together(tmp_path):
    terms = {"X:1": "nucleus", "X:2": "mast cell", "X:3": "cell"}
    mentions = Mention("X:2", ((0, 9),)), Mention("X:3", ((5, 9),)), Mention("X:1", ((11, 17),))
    gold = [Document(str(n), "mast cell; nuclei; nuclear", mentions) for n in range(4)]
    frame = tune(terms, gold, grid={}, out=tmp_path)
    assert frame.attrs["default_f1"] < frame.attrs["best_f1"] == 1 and frame.attrs["best"]["find_all_matches"]
    assert evaluate(gold, conceptmatch.load(terms, **frame.attrs["best"])).f1 == 1
    assert "find_all_matches=true" in pd.read_csv(next(tmp_path.glob("*/options.csv"))).setting.tolist()


def test_a_gain_on_one_document_does_not_unseat_the_default(tmp_path):
    gold = [*inflected("nucleus", "nuclear", "nuclei"), Document("x", "nuclear, nuclear, nuclear")]
    assert tune({"X:1": "nucleus"}, gold, grid={}, out=tmp_path).attrs["best"] == {}
    assert "gains nothing on documents that did not choose it" in page(tmp_path)
    rows = pd.read_csv(next(tmp_path.glob("*/choice.csv")))
    lows = rows["95% interval of the gap"].str.lstrip("'").str.split().str[0].astype(float)
    assert rows.verdict[0] == "chosen" and (rows.verdict == "worse").equals(lows > 0)


def test_joined_sources_keep_their_own_presets(tmp_path):
    terms = [{"CL:0000540": "neuron"}, {"X:1": "nucleus"}]
    tune(terms, inflected("nuclear", "nuclei"), grid={}, out=tmp_path)
    assert "gets the preset cl and general" in page(tmp_path) and not list(tmp_path.rglob("best-f1.toml"))
