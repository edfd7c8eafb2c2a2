// The side panel: a mention, the mentions of one wording, or the candidates for some words.

import { counted, element, json, link, note } from "./calls.js";
import { documentsOf, verdictOf } from "./overview.js";
import { tagsOf } from "./text.js";

const SHOWN = 8, CONTEXT = 70, LEAST_SCORE = 0.005;
const STATUS_KEYS = { negated: "-", uncertain: "?", historical: "h", hypothetical: "i", other_person: "f" };
const heading = title => element("h3", {}, title);
const joined = links => element("p", {}, links.flatMap((one, k) => [k ? ", " : null, one]));

// A button that its key presses too. The second click of a double one would land on the next mention's.
function action(label, key, act, className = "") {
  const button = element("button", { onclick: event => event.detail < 2 && act(), className },
    label, " ", key && element("kbd", {}, key.toUpperCase()));
  button.dataset.key = key;
  return button;
}

function checkbox(label, key, properties) {
  const box = element("input", { type: "checkbox", ...properties });
  box.dataset.key = key;
  return element("label", {}, box, ` ${label} `, element("kbd", {}, key.toUpperCase()));
}

// An element that is filled in once the server has answered.
function later(ask, box = element("div")) {
  const turn = box.turn = Symbol();
  box.replaceChildren(note("Looking…"));
  ask().catch(error => [note(error.message, " ", error.passing && link("Retry", () => later(ask, box)))]).then(parts => {
    if (box.turn === turn) box.replaceChildren(element("div", {}, parts));
  });
  return box;
}

function unfolding(summary, ask) {
  const details = element("details", {}, element("summary", {}, summary));
  const filled = async () => (await ask()).map(text => element("pre", {}, text));
  details.addEventListener("toggle", () => details.append(later(filled)), { once: true });
  return details;
}

const explanation = (summary, request) => unfolding(summary, async () =>
  Object.entries((await json("explain", request)).explanations).map(([name, text]) => `${name}\n${text}`));

export function conceptPanel(id, source, title = false) {
  const box = element("div");
  const fill = (id, title) => later(async () => {
    const concept = await json(`concepts/${encodeURIComponent(id)}?vocabulary=${encodeURIComponent(source)}`);
    const named = ancestors => joined(ancestors.map(one => one.name ? link(one.name, () => fill(one.id, true)) : one.id));
    const parents = concept.ancestors.filter(one => one.distance === 1), further = concept.ancestors.filter(one => one.distance > 1);
    return [
      title && [element("h2", {}, concept.name), note(`${concept.id} · ${concept.source}`)],
      concept.definition && [heading("Definition"), element("p", {}, concept.definition)],
      concept.synonyms.length > 0 && [heading("Synonyms"),
        element("p", {}, concept.synonyms.map(({ text, scope }) => scope === "exact" ? text : `${text} (${scope})`).join("; "))],
      parents.length > 0 && [heading("Parents"), named(parents)],
      further.length > 0 && [heading("Further ancestors"), named(further)],
    ].flat();
  }, box);
  return fill(id, title);
}

function reason({ scope, synonym, rule }) {
  if (scope === "corrected") return "A curator put it here.";
  if (!scope) return "A model found it.";
  const kind = { name: "its name", learned: "the learned string" }[scope] ?? `its ${scope} synonym`;
  if (rule.includes("abbreviations")) return `The text defines it as short for ${kind} “${synonym}”.`;
  return `It matches ${kind} “${synonym}”${rule ? `, by ${rule.replaceAll("+", " and ").replaceAll("_", " ")}` : ""}.`;
}

// It starts unchecked even under a rule, so that the next decision is one exception.
const scopeChoice = () => checkbox("Everywhere, in every text", "e", { id: "everywhere" });

function entry(properties, onEnter) {
  const input = element("input", { type: "search", ...properties });
  input.onkeydown = event => {
    if (event.key !== "Enter") return;
    input.blur();
    onEnter(input.value.trim());
  };
  return input;
}

// Ranked concepts for some words, with a box to search by other words or by id.
function candidates(words, vocabularies, take, leftOut) {
  const list = element("div");
  async function ranked(query) {
    const [{ candidates }, named] = await Promise.all([
      json("ground", { text: query, top: SHOWN + 1, vocabularies }),
      /^\S+[:_]\S+$/.test(query) ? json(`concepts/${encodeURIComponent(query)}`).catch(() => null) : null,
    ]);
    const all = (named ? [{ ...named, synonym: named.name, score: 1 }] : candidates).filter(one => one.id !== leftOut && one.score >= LEAST_SCORE);
    return all.length ? [element("ol", {}, all.slice(0, SHOWN).map((one, k) => {
      const button = action(one.name, `${k + 1}`, () => take(one.id), "choice");
      button.append(note(`${one.id} · ${one.score.toFixed(2)}${one.synonym === one.name ? "" : ` · “${one.synonym}”`}`));
      return element("li", {}, button, explanation("Why did it not match?", { text: words, id: one.id, vocabularies: [one.source] }));
    }))] : [note("No concept is like these words.")];
  }
  const search = entry({ placeholder: "Search by other words or an id  S", ariaLabel: "Search concepts" },
    query => later(() => ranked(query || words), list));
  search.dataset.key = "s";
  return element("div", {}, search, later(() => ranked(words), list));
}

// Accept, Reject and Change, with any further buttons. The candidates of a change go in `choices`.
function verdicts(target, choices, { vocabularies, decide }, ...further) {
  const change = () => choices.replaceChildren(heading("Change it to"),
    candidates(target.text, vocabularies, new_id => decide(target, { verdict: "change", new_id }), target.id));
  return element("div", { className: "bar" },
    action("Accept", "a", () => decide(target, { verdict: "accept" })),
    action("Reject", "r", () => decide(target, { verdict: "reject" })), action("Change", "c", change), further);
}

function statuses(mention, decide) {
  if (!mention.assertion) return [heading("Status"), note("There are no cues for this language. Start the server with --cues FILE.")];
  const tags = tagsOf(mention);
  const cue = kind => mention.assertion[`${kind}_cue`] === "corrected" ? "a curator" : `“${mention.assertion[`${kind}_cue`]}”`;
  const toggle = kind => event => {
    event.preventDefault();  // The box shows what is saved.
    const kinds = tags.includes(kind) ? tags.filter(other => other !== kind) : [...tags, kind];
    if (event.detail < 2) decide(mention, { verdict: "change", new_status: kinds.length ? kinds : ["affirmed"] });
  };
  return [
    heading("Status"),
    element("div", { className: "statuses" }, Object.entries(STATUS_KEYS).map(([kind, key]) =>
      checkbox(kind.replace("_", " "), key, { checked: tags.includes(kind), onclick: toggle(kind) }))),
    ...tags.map(kind => element("p", {}, element("span", { className: `tag ${kind}` }, kind.replace("_", " ")), ` by ${cue(kind)}`)),
  ];
}

export function mentionPanel(mention, others, tools) {
  const choices = element("div"), { id, source, spans, text } = mention, { decide, pick, details, wordsOf } = tools;
  function boundary() {
    const input = entry({ value: wordsOf(mention).replace(/\s+/g, " "), ariaLabel: "The right words", enterKeyHint: "done" },
      new_text => new_text && new_text !== text && decide(mention, { verdict: "change", new_text }));
    choices.replaceChildren(heading("The right words"), input, note("Type them and press Enter, or select them in the text."));
    input.focus();
  }
  return [
    element("h2", {}, mention.name),
    note(`${id} · ${source}`, mention.verdict && ` · ${mention.verdict}ed ${mention.everywhere ? "everywhere" : "here"}`),
    verdicts(mention, choices, tools, action("Boundary", "b", boundary)), scopeChoice(), choices,
    mention.verdict !== "reject" && statuses(mention, decide),
    others.length > 0 && [heading("Also here"), joined(others.map(other => link(`${other.name} (${other.source})`, () => pick(other))))],
    heading("Why it matched"), element("p", {}, reason(mention)),
    mention.scope && mention.scope !== "corrected" ? unfolding("Details", async () => [await details({ id, spans, vocabularies: [source] })]) : null,
    conceptPanel(id, source),
  ].flat();
}

// `others` are the mentions that overlap the words, the one that was last looked at first.
export function wordsPanel(words, span, others, { vocabularies, decide }) {
  const moves = others.map((other, k) => element("li", {},
    action(`${other.name}, now “${other.text}”`, k ? "" : "b", () => decide(other, { verdict: "change", new_text: words }), "context")));
  return [
    element("h2", {}, `“${words}”`), scopeChoice(),
    moves.length > 0 && [heading("Make them the boundary of"), element("ol", {}, moves)],
    heading("Add them as"), candidates(words, vocabularies, id => decide({ id, spans: [span], text: words }, { verdict: "add" })),
    heading("What lookup sees"), explanation("Its words, and the nearest entries", { text: words, vocabularies }),
  ].flat();
}

function inContext([number, spans, verdict], documents, visit) {
  const points = Array.from(documents[number].text), start = spans[0][0], end = spans.at(-1)[1];
  const before = points.slice(Math.max(start - CONTEXT, 0), start).join(""), after = points.slice(end, end + CONTEXT).join("");
  return element("li", {}, element("button", { className: `context ${verdict ?? ""}`, onclick: () => visit(number, spans) },
    start > CONTEXT ? before.replace(/^\S*\s/, "… ") : before, element("mark", {}, points.slice(start, end).join("")),
    end + CONTEXT < points.length ? after.replace(/\s\S*$/, " …") : after, note(documents[number].id)));
}

export function pairPanel(pair, documents, tools) {
  // The first mention of each document comes before the second of any.
  const isFirst = (mention, k) => mention[0] !== pair.mentions[k - 1]?.[0];
  const waiting = [...pair.mentions.filter(isFirst), ...pair.mentions.filter((mention, k) => !isFirst(mention, k))];
  const choices = element("div"), list = element("ol"), verdict = verdictOf(pair);
  function showMore(count) {
    list.append(...waiting.splice(0, count).map(mention => inContext(mention, documents, tools.visit)));
    more.hidden = !waiting.length;
  }
  const more = link("More mentions", () => showMore(25));
  showMore(5);
  return [
    element("h2", {}, `“${pair.text}”`), note(`as ${pair.name} · ${pair.id}`, verdict && ` · ${verdict}`),
    verdicts(pair, choices, tools), note("A verdict here holds for every match of these words, in every text."), choices,
    heading(`${counted(pair.mentions.length, "mention")} in ${counted(documentsOf(pair.mentions), "document")}`), list, more,
    conceptPanel(pair.id, pair.source),
  ];
}
