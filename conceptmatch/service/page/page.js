// What the page shows, and its controls.

import { $, call, counted, element, json, save } from "./calls.js";
import { add, checkSize, documents, dropped, fingerprint, keepDocuments, keepState, read, state } from "./corpus.js";
import { keyOf, Overview } from "./overview.js";
import { conceptPanel, mentionPanel, pairPanel, wordsPanel } from "./panel.js";
import { fail, isIncomplete, mended, onStepEnd, press, run } from "./steps.js";
import { TextView } from "./text.js";

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#7b4fc9", "#e69f00", "#56b4e9", "#7a5c3a"];
const LONGEST = 200, MOST_FAILURES = 3, PAUSE = 600;
let about = null, mentions = [], pairs = [], deciding = false, surveys = 0, waiting = null;
// By document id, how many mentions it has, and how many of them have no verdict.
let progress = new Map();

const names = () => about.vocabularies.map(one => one.name);
const chosen = () => names().filter(name => !state.hidden.includes(name));
const lookup = () => ({ vocabularies: chosen(), find_all_matches: state.nested });
const colourOf = name => COLOURS[names().indexOf(name) % COLOURS.length];
const shown = () => documents[state.shown];
const say = text => $("status").textContent = text;
const isFocus = mention => state.focus?.id === mention.id && state.focus.source === mention.source
  && `${state.focus.spans}` === `${mention.spans}`;
const overlap = (one, [start, end]) => one.start < end && start < one.end;
const view = new TextView($("text"), colourOf, over => over.length && run(() => {
  // A click goes through the mentions on a word, the rejected ones last.
  const order = [...over].sort((a, b) => (a.verdict === "reject") - (b.verdict === "reject"));
  focusOn(order[(order.findIndex(isFocus) + 1) % order.length]);
}));
const overview = new Overview($("concepts"), colourOf, pair => run(() => focusOnPair(pair)));

// Showing

const tools = () => ({
  vocabularies: chosen(), decide, wordsOf: ({ start, end }) => view.words(start, end), pick: other => run(() => focusOn(other)),
  details: async which => (await json("details", { document: shown(), ...lookup(), ...which })).details,
});

function showPanel(parts) {
  $("panel").replaceChildren(...parts ? [element("div", {}, parts)] : []);
  $("panel").parentNode.scrollTop = 0;
}

function focusOn(target) {
  const last = mentions.find(isFocus);
  state.focus = target && { spans: target.spans, id: target.id, source: target.source };
  const mention = mentions.find(isFocus), span = target && !target.id ? target.spans[0] : null;
  if (mention) {
    showPanel(mentionPanel(mention, mentions.filter(one => one !== mention && overlap(one, [mention.start, mention.end])), tools()));
  } else if (span) {
    const others = mentions.filter(one => overlap(one, span) && `${one.spans}` !== `${span}` && one.verdict !== "reject");
    const shared = one => Math.min(one.end, span[1]) - Math.max(one.start, span[0]);
    showPanel(wordsPanel(view.words(...span), span, others.sort((a, b) => (b === last) - (a === last) || shared(b) - shared(a)), tools()));
  } else {
    showPanel(null);
  }
  view.mark(mention, span);
}

function focusOnPair(pair) {
  state.pair = pair ? keyOf(pair) : null;
  const visit = (number, spans) => run(() => go(number, { spans, id: pair.id, source: pair.source }));
  showPanel(pair && pairPanel(pair, documents, { ...tools(), visit }));
  overview.mark(pair);
}

function step(by) {
  if (state.mode === "overview") {
    const at = overview.pairs.indexOf(overview.current);
    return focusOnPair(overview.pairs[Math.max(at + by, 0)] ?? overview.current);
  }
  const at = mentions.findIndex(isFocus), from = state.focus?.spans[0][0] ?? 0;
  const next = at < 0 ? mentions.filter(one => one.start < from).length - (by < 0) : at + by;
  if (mentions.length) focusOn(mentions.at(next % mentions.length));
}

function isDone({ id }) {
  const [all, open] = progress.get(id) ?? [0, 1];
  return !open && (all > 0 || state.read.includes(id));
}

function showProgress() {
  const list = $("documents"), done = documents.map(isDone), position = `${state.shown + 1} of ${documents.length}`;
  list.length = Math.min(list.length, documents.length);
  documents.forEach(({ id }, k) => {
    const label = `${done[k] ? "✓ " : ""}${id}`;
    if (list.options[k]?.label !== label) list.options[k] = new Option(label, k);
  });
  list.selectedIndex = state.shown;
  $("position").textContent = position;
  $("progress").textContent = `${done.filter(Boolean).length} done`;
  $("previous").disabled = !state.shown;
  $("next").disabled = state.shown >= documents.length - 1;
}

// Ask about all the documents. Of several answers under way, the last one asked for counts.
async function survey() {
  clearTimeout(waiting);
  const turn = ++surveys, ids = documents.map(one => one.id);
  const reply = chosen().length && ids.length ? await json("overview", { documents, ...lookup() }) : { pairs: [], progress: [] };
  if (turn !== surveys) return;
  const own = state.mode === "viewer" ? [[shown().id, progress.get(shown().id)]] : [];
  progress = new Map([...ids.map((id, k) => [id, reply.progress[k]]), ...own]);
  pairs = reply.pairs;
  showProgress();
  if (state.mode === "overview") showConcepts();
}

// Work goes on while all the documents are being counted, and a burst of verdicts is counted once.
function surveySoon() {
  clearTimeout(waiting);
  surveys++;
  if (documents.length > 1 || state.mode === "overview") waiting = setTimeout(() => survey().catch(error => fail(error, survey)), PAUSE);
}

function showConcepts() {
  overview.show(pairs, $("filter").value, state.pair);
  $("counts").textContent = overview.summary;
}

function showOverview() {
  showConcepts();
  focusOnPair(overview.current);
}

const screens = {
  editor() {
    showPanel(null);
    $("counts").textContent = "";
    $("cancel").hidden = !documents.length;
    $("input").value = state.draft;
    $("input").focus();
  },
  async viewer() {
    const document = shown();
    if (view.text !== document.text) {
      view.show(document.text, mentions = []);
      showPanel(null);
      $("counts").textContent = "Looking…";
    }
    try {
      mentions = [];
      if (chosen().length) mentions = (await json("review", { document, ...lookup() })).annotations;
    } finally {
      view.show(document.text, mentions);
      focusOn(state.focus);
    }
    const count = verdict => mentions.filter(one => one.verdict === verdict).length;
    $("counts").textContent = `${counted(mentions.length, "mention")}: ${count("accept")} accepted, ${count("reject")} rejected.`;
    progress.set(document.id, [mentions.length, count(null)]);
  },
  async overview() {
    await survey().catch(error => {
      $("concepts").replaceChildren();
      showPanel(null);
      throw error;
    });
    focusOnPair(overview.current);
  },
};

async function refresh() {
  if (!documents.length) Object.assign(state, { mode: "editor", revising: false });
  for (const mode of Object.keys(screens)) $(mode).hidden = mode !== state.mode;
  $("corpus").hidden = state.mode === "editor";
  $("survey").ariaPressed = state.mode === "overview";
  try {
    await screens[state.mode]();
    mended();
  } catch (error) {
    $("counts").textContent = "The mentions could not be fetched.";
    throw Object.assign(error, { retry: refresh });
  } finally {
    showProgress();
  }
}

async function go(number, focus = null) {
  if (!documents[number]) return;
  Object.assign(state, { mode: "viewer", shown: number, focus });
  $("columns").hidden = true;
  say("");
  await refresh();
  $("text").focus();
}

async function toggleOverview() {
  if (state.mode === "overview") return go(state.shown, state.focus);
  state.mode = "overview";
  say("");
  showPanel(null);
  $("concepts").replaceChildren();
  $("counts").textContent = `Looking at ${counted(documents.length, "document")}…`;
  await refresh();
  if (!overview.current) focusOnPair(pairs.find(pair => !pair.verdict && overview.pairs.includes(pair)));
  $("concepts").focus();
}

// Deciding

// Each document, and the overview, undoes only what was decided in it.
const place = () => state.mode === "overview" ? null : shown()?.id;
const lastDecision = () => state.mode === "editor" ? null : state.undo.findLast(one => one.place === place());

function decided(name, said) {
  state.undo.push({ name, said, place: place(), focus: state.focus, pair: state.pair });
  keepState();
  say(`You ${said}.`);
}

function described({ verdict, new_text, new_status }, words, scope) {
  const where = scope === "here" ? "here" : "everywhere";
  if (new_status) return `marked “${words}” as ${new_status.join(" and ").replaceAll("_", " ")} ${where}`;
  return `${verdict.replace(/e$/, "")}ed “${words}”${new_text ? ` to “${new_text}”` : ""} ${where}`;
}

// `target` is a mention, or a pair of the overview. Only what is added is put where lookup finds nothing.
function decide(target, how) {
  if (deciding) return;
  deciding = true;
  const { id, text, spans } = target, wide = ["add", "reject"].includes(how.verdict) ? "everywhere" : "matches";
  const scope = spans && !$("everywhere").checked ? "here" : wide;
  const body = { ...how, scope, id, ...spans ? { document: shown(), spans } : { text } };
  run(async () => {
    const reply = await json("corrections", body);
    decided(reply.decided, described(how, text, scope));
    if (!spans) return settle(target, how.verdict);
    await refresh();
    if (scope !== "here") surveySoon();
    if (how.verdict === "accept" || how.verdict === "reject") return step(1);
    const results = mentions.filter(one => one.id === (how.new_id ?? id) && overlap(one, [spans[0][0], spans.at(-1)[1]]));
    focusOn(results.find(one => !how.new_text && `${one.spans}` === `${spans}`) ?? results[0] ?? null);
  });
}

// Go on to the pair that is next most worth judging. A plain verdict is shown before the server has counted it.
async function settle(target, verdict) {
  const at = pairs.findIndex(pair => keyOf(pair) === keyOf(target)), pair = pairs[at], listed = new Set(overview.pairs);
  state.pair = keyOf(pairs.slice(at + 1).find(other => !other.verdict && listed.has(other)) ?? target);
  if (verdict === "change" || !pair) return refresh();
  for (const mention of pair.mentions) if (mention[2] === pair.verdict) mention[2] = verdict;
  pair.verdict = verdict;
  showOverview();
  surveySoon();
}

async function acceptTheRest() {
  if (state.mode !== "viewer" || !chosen().length || isIncomplete()) return;
  const { id } = shown(), reply = await json("corrections/rest", { document: shown(), ...lookup() });
  if (reply.accepted) decided(reply.decided, `accepted ${counted(reply.accepted, "mention")}`);
  if (!state.read.includes(id)) state.read.push(id);
  progress.set(id, [mentions.length, 0]);
  if (!documents[state.shown + 1]) return refresh();
  await go(state.shown + 1);
  say(`${id} is done.`);
}

async function undo() {
  const last = lastDecision();
  if (!last) return say("Nothing to undo here.");
  await call(`corrections/${encodeURIComponent(last.name)}`, undefined, "DELETE").catch(error => {
    if (error.status !== 404) throw error;
  });
  state.undo.splice(state.undo.indexOf(last), 1);
  Object.assign(state, last.place === null ? { pair: last.pair } : { focus: last.focus });
  say(`Undone: ${last.said}.`);
  await reconsider();
}

// Texts and files

const draft = () => state.draft.toWellFormed?.() ?? state.draft;
const hasWork = () => state.revising ? draft() !== shown().text.replace(/\r\n?/g, "\n") : Boolean(draft().trim());

async function revise(text) {
  const old = shown(), id = /^text-[0-9a-f]{10}$/.test(old.id) ? `text-${fingerprint(text)}` : old.id;
  const document = { id: documents.some(one => one.id === id) ? old.id : id, text };
  checkSize(documents.map(one => one === old ? document : one), about.limit);
  const { kept, dropped } = await json("corrections/carry", { old: old.text, document });
  documents[state.shown] = document;
  keepDocuments();
  for (const one of state.undo) if (one.place === old.id) Object.assign(one, { place: document.id, focus: null });
  return kept + dropped ? [`${counted(kept, "decision")} kept${dropped ? `, and ${dropped} dropped, whose words changed` : ""}.`] : [];
}

// Make the editor's text one of the documents, and give what there is to say of that.
async function takeDraft() {
  let notes = [];
  if (hasWork() && draft().trim()) {
    if (state.revising) notes = await revise(draft());
    else state.shown = add([{ id: `text-${fingerprint(draft())}`, text: draft() }], about.limit).first;
    state.typed.push(shown().id);
  }
  Object.assign(state, { draft: "", revising: false });
  return notes;
}

async function annotate() {
  if (state.mode !== "editor") return;
  if (!draft().trim()) throw new Error("Paste some text first, or open a file.");
  const notes = await takeDraft();
  await go(state.shown);
  say(notes.join(" "));
}

async function open(arriving, notes = []) {
  const typed = state.mode === "editor" && hasWork() ? ["The text that you typed is kept among the documents."] : [];
  const added = add(arriving, about.limit);
  if (state.mode === "editor") typed.push(...await takeDraft());
  await go(added.first).finally(() => say([...notes, ...added.notes, ...typed].join(" ")));
  surveySoon();
}

function askForColumns(failures) {
  const [{ error: { columns } }] = failures, options = () => columns.map(name => new Option(name, name));
  $("text-column").replaceChildren(...options());
  $("id-column").replaceChildren(new Option("(none)", ""), ...options());
  $("columns").hidden = false;
  $("columns").onsubmit = event => {
    event.preventDefault();
    const given = { text_column: $("text-column").value, id_column: $("id-column").value };
    run(() => openFiles(failures.map(one => one.file), given));
  };
}

async function openFiles(files, columns = {}) {
  $("columns").hidden = true;
  const results = await read(files, columns, about.limit, done => say(`Reading ${done + 1} of ${counted(files.length, "file")}…`)).finally(() => say(""));
  const good = results.filter(one => !one.error), failures = results.filter(one => one.error);
  if (good.length) await open(good.flatMap(one => one.documents), good.flatMap(one => one.notes));
  const tables = failures.filter(one => one.error.columns);
  if (tables.length) askForColumns(tables);
  if (!failures.length) return;
  const total = files.length > 1 ? [`${failures.length} of ${files.length} files skipped.`] : [];
  throw new Error([...total, ...failures.slice(0, MOST_FAILURES).map(one => one.error.message)].join(" "));
}

function close(first, count) {
  const ids = documents.slice(first, first + count).map(one => one.id);
  if (ids.some(id => state.typed.includes(id)) && !confirm("What you typed or edited here is in no file. Close it all the same?")) return;
  documents.splice(first, count);
  keepDocuments();
  state.undo = state.undo.filter(one => documents.length && !ids.includes(one.place));
  state.shown = Math.max(Math.min(first, documents.length - 1), 0);
  say("");
  return documents.length ? go(state.shown) : refresh();
}

function startEditing(revising) {
  Object.assign(state, { mode: "editor", revising, draft: revising ? shown().text.replace(/\r\n?/g, "\n") : "" });
  say("");
  return refresh();
}

async function download() {
  const format = $("format").value;
  if (format === "corrections") return save(await call("corrections"));
  if (!chosen().length) throw new Error("Pick a vocabulary first.");
  return save(await call("export", { documents, format, ...lookup() }));
}

async function start() {
  about = await json("about").catch(error => { throw Object.assign(error, { retry: start }); });
  $("login").hidden = true;
  $("vocabularies").replaceChildren(...about.vocabularies.map(({ name, version, concepts }) => {
    const box = element("input", { type: "checkbox", checked: !state.hidden.includes(name) });
    box.onchange = () => run(() => reconsider({ hidden: [...state.hidden.filter(other => other !== name), ...box.checked ? [] : [name]] }));
    const label = element("label", { title: `${counted(concepts, "concept")}. ${version}` }, box, ` ${name}`);
    label.style.setProperty("--colour", colourOf(name));
    return label;
  }));
  $("nested").checked = state.nested;
  $("example").hidden = !about.example;
  Object.assign($("kept"), { textContent: `Decisions are saved in ${about.corrections.split(/[\\/]/).at(-1)}.`, title: about.corrections });
  await reconsider();
  const concept = new URLSearchParams(location.hash.slice(1)).get("concept");
  if (concept) showPanel(conceptPanel(concept, "", true));
}

async function reconsider(changes) {
  Object.assign(state, changes);
  await refresh();
  if (state.mode === "viewer") surveySoon();
}

// Controls

const clicks = {
  annotate, undo, download, survey: toggleOverview, rest: acceptTheRest,
  previous: () => go(state.shown - 1), next: () => go(state.shown + 1),
  dismiss: () => state.mode === "overview" ? focusOnPair(null) : focusOn(null),
  example: () => open([{ id: "example", text: about.example }]),
  edit: () => startEditing(true), new: () => startEditing(false),
  close: () => close(state.shown, 1), "close-all": () => close(0, documents.length),
  cancel() {
    if (hasWork() && !confirm("Discard what you typed?")) return;
    Object.assign(state, { draft: "", revising: false });
    return go(state.shown);
  },
};
for (const [id, handler] of Object.entries(clicks)) {
  // These would act twice on a double click, the second time on something that was not seen.
  $(id).onclick = event => (event.detail < 2 || !["rest", "close", "undo"].includes(id)) && run(handler);
}
onStepEnd(() => {
  deciding = false;
  $("undo").hidden = !lastDecision();
  keepState();
});
$("open").onclick = $("add").onclick = () => $("file").click();
$("more").onclick = () => $("more").ariaExpanded = document.body.classList.toggle("more");
$("file").onchange = () => {
  const files = [...$("file").files];
  $("file").value = "";
  run(() => openFiles(files));
};
$("input").oninput = () => {
  state.draft = $("input").value;
  keepState();
};
$("nested").onchange = () => run(() => reconsider({ nested: $("nested").checked }));
$("documents").onchange = ({ target: { selectedIndex } }) => run(() => go(selectedIndex));
$("filter").oninput = () => run(showOverview);
$("filter").onkeydown = event => event.key === "Enter" && $("concepts").focus();
$("login").onsubmit = event => {
  event.preventDefault();
  sessionStorage.setItem("token", $("token").value);
  run(start);
};
$("find").onkeydown = event => {
  if (event.key !== "Enter" || !$("find").value.trim()) return;
  const span = view.find($("find").value, state.focus && !state.focus.id ? state.focus.spans[0][1] : 0);
  if (span) $("text").focus();
  run(() => span ? focusOn({ spans: [span] }) : fail(new Error("The text does not have those words.")));
};

// The selection stays, so that it can be copied. On a touch screen it moves with no pointer event.
let selecting = null, isHeld = false;
function lookAtSelection(delay) {
  clearTimeout(selecting);
  selecting = setTimeout(() => {
    const span = view.selected(), isKnown = !state.focus?.id && `${state.focus?.spans}` === `${span}`;
    if (span && !isKnown && span[1] - span[0] <= LONGEST) run(() => focusOn({ spans: [span] }));
  }, delay);
}
$("text").addEventListener("pointerdown", event => isHeld = event.pointerType === "mouse");
addEventListener("pointerup", () => {
  if (isHeld) lookAtSelection(0);
  isHeld = false;
});
document.addEventListener("selectionchange", () => isHeld || lookAtSelection(200));

addEventListener("dragover", event => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", event => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const files = dropped(event.dataTransfer);
  run(async () => openFiles(await files));
});
// Another tab may have made decisions meanwhile.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && about && state.mode !== "editor") run(reconsider);
});

const moves = {
  j: () => step(1), arrowright: () => step(1), k: () => step(-1), arrowleft: () => step(-1),
  n: clicks.next, p: clicks.previous, escape: clicks.dismiss,
};
const keys = { ...moves, o: toggleOverview, d: acceptTheRest, u: undo };
addEventListener("keydown", event => {
  const key = event.key.toLowerCase(), control = event.ctrlKey || event.metaKey, inOverview = state.mode === "overview";
  if (state.mode === "editor") {
    if (control && key === "enter") run(annotate);
  } else if (event.target.matches("select, input:not([type=checkbox])")) {
    if (key === "escape") $(inOverview ? "concepts" : "text").focus();
  } else if (control && key === "z") {
    run(undo);
  } else if (!control && !event.altKey && (key in keys || /^[abcefhirs1-8/?-]$/.test(key))) {
    event.preventDefault();
    if (event.repeat && !(key in moves)) return;
    if (key === "/") return $(inOverview ? "filter" : "find").select();
    if (key === "s") return $("panel").querySelector("[data-key=s]")?.focus();
    press(() => key in keys ? run(keys[key]) : $("panel").querySelector(`[data-key="${key}"]`)?.click());
  }
});

run(start);
