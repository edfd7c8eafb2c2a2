// The page's state and its controls. The server keeps decisions; the tab keeps all else, through reloads.

import { call, element, json, save } from "./calls.js";
import { conceptPanel, mentionPanel, wordsPanel } from "./panel.js";
import { TextView } from "./text.js";

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#7b4fc9", "#e69f00", "#56b4e9", "#7a5c3a"];
const LONGEST = 200;
const $ = id => document.getElementById(id);
const state = {
  documents: [], shown: 0, draft: "", editing: true, hidden: [], nested: false, undo: [], focus: null,
  ...JSON.parse(sessionStorage.getItem("state")),
};
let about = null, mentions = [], queue = Promise.resolve(), pressed = queue;

const names = () => about.vocabularies.map(one => one.name);
const chosen = () => names().filter(name => !state.hidden.includes(name));
const lookup = () => ({ vocabularies: chosen(), find_all_matches: state.nested });
const colourOf = name => COLOURS[names().indexOf(name) % COLOURS.length];
const isFocus = mention => state.focus?.id === mention.id && state.focus.source === mention.source
  && `${state.focus.spans}` === `${mention.spans}`;
const view = new TextView($("text"), colourOf, over => over.length && run(() => {
  focusOn(over[(over.findIndex(isFocus) + 1) % over.length]);
}));

function fail(error) {
  Object.assign($("error"), { textContent: error.message, hidden: false });
  if (error.status === 401) {
    $("login").hidden = false;
    $("token").focus();
  }
}

// Steps run one after another, so that quick keys act on what the last one left.
function run(step) {
  queue = queue.then(() => { $("error").hidden = true; return step(); }).catch(fail).then(keep);
}

function keep() {
  $("undo").disabled = !state.undo.length;
  try {
    sessionStorage.setItem("state", JSON.stringify(state));
  } catch {
    sessionStorage.removeItem("state");
    fail(new Error("This text is too long to survive a reload. Your decisions are kept all the same."));
  }
}

function focusOn(target) {
  state.focus = target && { spans: target.spans, id: target.id, source: target.source };
  const mention = mentions.find(isFocus), span = target && !target.id ? target.spans[0] : null;
  const tools = { vocabularies: chosen(), decide, pick: other => run(() => focusOn(other)) };
  const others = mentions.filter(one => mention && one !== mention && one.start < mention.end && mention.start < one.end);
  const parts = mention ? mentionPanel(mention, others, tools) : span ? wordsPanel(view.words(...span), tools) : null;
  $("panel").replaceChildren(...parts ? [element("div", {}, parts)] : []);
  view.mark(mention, span);
}

function step(by) {
  const at = mentions.findIndex(isFocus), from = state.focus?.spans[0][0] ?? 0;
  const next = at < 0 ? mentions.filter(one => one.start < from).length - (by < 0) : at + by;
  if (mentions.length) focusOn(mentions.at(next % mentions.length));
}

async function refresh() {
  $("editor").hidden = !state.editing;
  $("viewer").hidden = state.editing;
  if (state.editing) {
    mentions = [];
    focusOn(null);
    $("input").value = state.draft;
    $("input").focus();
    return;
  }
  const document = state.documents[state.shown];
  $("documents").hidden = state.documents.length < 2;
  $("documents").replaceChildren(...state.documents.map(({ id }, k) => new Option(id, k, false, k === state.shown)));
  mentions = [];
  try {
    if (chosen().length) mentions = (await json("review", { document, ...lookup() })).annotations;
  } finally {
    view.show(document.text, mentions);
    const count = verdict => mentions.filter(one => one.verdict === verdict).length;
    $("counts").textContent = `${mentions.length} mentions: ${count("accept")} accepted, ${count("reject")} rejected.`;
    focusOn(state.focus);
  }
}

function decide(verdict, id, new_id = "") {
  const { focus, shown } = state, scope = $("everywhere").checked ? "everywhere" : "here";
  run(async () => {
    const { decided } = await json("corrections", { verdict, scope, document: state.documents[shown], spans: focus.spans, id, new_id });
    const words = focus.spans.map(span => view.words(...span)).join(" … ");
    const said = `${verdict.replace(/e$/, "")}ed “${words}” ${scope}`;
    state.undo.push({ decided, said, shown, focus });
    keep();
    $("status").textContent = `You ${said}.`;
    await refresh();
    if (verdict === "accept" || verdict === "reject") step(1);
    else focusOn(mentions.find(one => one.id === (new_id || id) && `${one.spans}` === `${focus.spans}`) ?? null);
  });
}

async function undo() {
  const last = state.undo.at(-1);
  if (!last) return;
  await call(`corrections/${encodeURIComponent(last.decided)}`, undefined, "DELETE").catch(error => {
    if (error.status !== 404) throw error;
  });
  state.undo.pop();
  if (last.focus) Object.assign(state, { shown: last.shown, focus: last.focus });
  $("status").textContent = `Undone: ${last.said}.`;
  await refresh();
}

function open(documents, notes = []) {
  for (const earlier of state.undo) earlier.focus = null;
  Object.assign(state, { documents, shown: 0, editing: false, focus: null, draft: "" });
  $("status").textContent = notes.join(" ");
  return refresh().then(() => $("text").focus());
}

function annotate() {
  const text = $("input").value.toWellFormed?.() ?? $("input").value, old = state.documents[state.shown];
  if (!text.trim()) throw new Error("Paste some text first, or open a file.");
  if (new Blob([text]).size > about.limit) throw new Error(`The text is over the limit of ${about.limit.toLocaleString()} bytes. Split it.`);
  if (!old) return open([{ id: "text", text }]);
  if (text !== old.text.replace(/\r\n?/g, "\n")) state.documents[state.shown] = { id: old.id, text };
  for (const earlier of state.undo) earlier.focus = null;
  Object.assign(state, { editing: false, draft: "" });
  return refresh().then(() => $("text").focus());
}

async function read(files) {
  const documents = [], notes = [], failures = [];
  for (const file of files) {
    try {
      if (file.size > about.limit) throw new Error(`${file.name} is over the limit of ${about.limit.toLocaleString()} bytes.`);
      const reply = await json(`read?name=${encodeURIComponent(file.name)}`, file);
      for (const one of reply.documents) documents.push(one);
      notes.push(...reply.notes);
    } catch (error) {
      if (error.status === 401) throw error;
      failures.push(error.message);
    }
  }
  if (documents.length) await open(documents, notes);
  if (failures.length) throw new Error(failures.join(" "));
}

function select(span) {
  if (span[1] - span[0] > LONGEST) return;
  getSelection().removeAllRanges();
  focusOn({ spans: [span] });
}

async function download() {
  const format = $("format").value;
  if (format === "corrections") return save(await call("corrections"));
  if (!chosen().length) throw new Error("Pick a vocabulary first.");
  return save(await call("export", { documents: state.documents, format, ...lookup() }));
}

async function start() {
  about = await json("about");
  $("login").hidden = true;
  $("vocabularies").replaceChildren(...about.vocabularies.map(({ name, version, concepts }) => {
    const box = element("input", { type: "checkbox", checked: !state.hidden.includes(name) });
    box.onchange = () => run(() => {
      state.hidden = [...state.hidden.filter(other => other !== name), ...box.checked ? [] : [name]];
      return refresh();
    });
    const label = element("label", { title: `${concepts.toLocaleString()} concepts. ${version}` }, box, ` ${name}`);
    label.style.setProperty("--colour", colourOf(name));
    return label;
  }));
  $("nested").checked = state.nested;
  $("example").hidden = !about.example;
  $("kept").textContent = about.corrections ? `Decisions are saved in ${about.corrections}.`
    : "Decisions last until the server stops. Download them as Corrections, or start it with --corrections FILE.";
  await refresh();
  const concept = new URLSearchParams(location.hash.slice(1)).get("concept");
  if (concept) $("panel").replaceChildren(conceptPanel(concept, "", true));
}

const clicks = {
  annotate, undo, download,
  example: () => open([{ id: "example", text: about.example }]),
  edit() {
    Object.assign(state, { editing: true, draft: state.documents[state.shown].text });
    $("edit-note").hidden = !mentions.some(one => one.verdict && !one.everywhere);
    return refresh();
  },
  new() {
    Object.assign(state, { editing: true, draft: "", documents: [], shown: 0 });
    $("edit-note").hidden = true;
    return refresh();
  },
};
for (const [id, handler] of Object.entries(clicks)) $(id).onclick = () => run(handler);
$("open").onclick = () => $("file").click();
$("file").onchange = () => run(() => read([...$("file").files]).finally(() => $("file").value = ""));
$("input").oninput = () => { state.draft = $("input").value; keep(); };
$("nested").onchange = () => run(() => { state.nested = $("nested").checked; return refresh(); });
$("documents").onchange = () => run(() => {
  Object.assign(state, { shown: Number($("documents").value), focus: null });
  return refresh();
});
$("login").onsubmit = event => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value);
  run(start);
};
$("find").onkeydown = event => {
  if (event.key !== "Enter" || !$("find").value.trim()) return;
  const span = view.find($("find").value, state.focus && !state.focus.id ? state.focus.spans[0][1] : 0);
  if (span) $("text").focus();
  run(() => span ? select(span) : fail(new Error("The text does not have those words.")));
};

addEventListener("pointerup", () => setTimeout(() => {
  const span = view.selected();
  if (span) run(() => select(span));
}));
addEventListener("dragover", event => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", event => {
  const files = [...event.dataTransfer.files];
  document.body.classList.remove("dropping");
  if (!files.length) return;
  event.preventDefault();
  run(() => read(files));
});
// Another tab may have made decisions meanwhile.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && about && !state.editing) run(refresh);
});

const keys = {
  j: () => step(1), arrowright: () => step(1), k: () => step(-1), arrowleft: () => step(-1), u: undo,
  escape: () => focusOn(null),
};
addEventListener("keydown", event => {
  const key = event.key.toLowerCase(), control = event.ctrlKey || event.metaKey;
  if (state.editing) {
    if (control && key === "enter") run(annotate);
  } else if (event.target.matches("select, input:not([type=checkbox])")) {
    if (key === "escape") $("text").focus();
  } else if (control && key === "z") {
    run(undo);
  } else if (!control && !event.altKey && (key in keys || /^[aercs1-8/]$/.test(key))) {
    event.preventDefault();
    if (key === "/") return $("find").select();
    if (key === "s") return $("panel").querySelector("[data-key=s]")?.focus();
    // A decision queues a step of its own, which must be done before the next key is looked at.
    pressed = pressed.then(async () => {
      await queue;
      if (key in keys) run(keys[key]);
      else $("panel").querySelector(`[data-key="${key}"]`)?.click();
    });
  }
});

run(start);
