// The side panel: a mention's concept, or the candidates for some words.

import { element, json } from "./calls.js";
import { tagsOf } from "./text.js";

const SHOWN = 8;
const heading = title => element("h3", {}, title);
const note = (...parts) => element("p", { className: "note" }, ...parts);
const link = (label, onclick) => element("button", { className: "link", onclick }, label);

// A button that its key presses too.
function action(label, key, onclick, className = "") {
  const button = element("button", { onclick, className }, label, " ", element("kbd", {}, key.toUpperCase()));
  button.dataset.key = key;
  return button;
}

// An element that is filled in once the server has answered.
function later(content, box = element("div")) {
  const turn = box.turn = Symbol();
  box.replaceChildren(note("Looking…"));
  content.catch(error => [note(error.message)]).then(parts => {
    if (box.turn === turn) box.replaceChildren(element("div", {}, parts));
  });
  return box;
}

function explanation(summary, request) {
  const details = element("details", {}, element("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(later(json("explain", request).then(({ explanations }) =>
    Object.entries(explanations).map(([name, text]) => element("pre", {}, `${name}\n${text}`))))), { once: true });
  return details;
}

export function conceptPanel(id, source, title = false) {
  const box = element("div");
  const fill = (id, title) => later(json(`concepts/${encodeURIComponent(id)}?vocabulary=${encodeURIComponent(source)}`).then(concept => [
    title && element("h2", {}, concept.name),
    title && note(`${concept.id} · ${concept.source}`),
    heading("Definition"), concept.definition ? element("p", {}, concept.definition) : note("None given."),
    heading("Synonyms"), concept.synonyms.length ? element("p", {}, concept.synonyms.map(({ text, scope }) =>
      scope === "exact" ? text : `${text} (${scope})`).join("; ")) : note("None given."),
    heading("Ancestors"), concept.ancestors.length ? element("p", {}, concept.ancestors.flatMap((above, k) => [
      k ? (above.distance > concept.ancestors[k - 1].distance ? " › " : ", ") : null,
      above.name ? link(above.name, () => fill(above.id, true)) : above.id,
    ])) : note("None."),
  ]), box);
  return fill(id, title);
}

function reason({ scope, synonym, rule }) {
  if (scope === "corrected") return "A curator added it.";
  if (!scope) return "A model found it.";
  const kind = { name: "its name", learned: "the learned string" }[scope] ?? `its ${scope} synonym`;
  return `It matches ${kind} “${synonym}”${rule ? `, by ${rule.replaceAll("+", " and ").replaceAll("_", " ")}` : ""}.`;
}

function scopeChoice() {
  const box = element("input", { type: "checkbox", id: "everywhere" });
  box.dataset.key = "e";
  return element("label", {}, box, " Everywhere, in every text ", element("kbd", {}, "E"));
}

// Ranked concepts for some words, with a box to search by other words or by id.
function candidates(words, vocabularies, take, leftOut) {
  const list = element("div");
  async function ranked(query) {
    const [{ candidates }, named] = await Promise.all([
      json("ground", { text: query, top: SHOWN + 1, vocabularies }),
      /^\S+[:_]\S+$/.test(query) ? json(`concepts/${encodeURIComponent(query)}`).catch(() => null) : null,
    ]);
    const all = (named ? [{ ...named, synonym: named.name, score: 1 }] : candidates).filter(one => one.id !== leftOut);
    return all.length ? [element("ol", {}, all.slice(0, SHOWN).map((one, k) => {
      const button = action(one.name, `${k + 1}`, () => take(one.id), "choice");
      button.append(note(`${one.id} · ${one.score.toFixed(2)}${one.synonym === one.name ? "" : ` · “${one.synonym}”`}`));
      return element("li", {}, button, explanation("Why did it not match?", { text: words, id: one.id, vocabularies: [one.source] }));
    }))] : [note("No concept is like these words.")];
  }
  const search = element("input", { type: "search", placeholder: "Search by other words or an id  S", ariaLabel: "Search concepts" });
  search.dataset.key = "s";
  search.onkeydown = event => {
    if (event.key !== "Enter") return;
    later(ranked(search.value.trim() || words), list);
    search.blur();
  };
  return element("div", {}, search, later(ranked(words), list));
}

export function mentionPanel(mention, others, { vocabularies, decide, pick }) {
  const choices = element("div"), { id, source, text } = mention;
  const change = () => choices.replaceChildren(
    heading("Change it to"), candidates(text, vocabularies, new_id => decide("change", id, new_id), id));
  const scope = scopeChoice();
  scope.control.checked = mention.everywhere;
  return [
    element("h2", {}, mention.name),
    note(`${id} · ${source}`, mention.verdict && ` · ${mention.verdict}ed ${mention.everywhere ? "everywhere" : "here"}`),
    ...tagsOf(mention).map(kind => element("p", {},
      element("span", { className: `tag ${kind}` }, kind.replace("_", " ")), ` by “${mention.assertion[`${kind}_cue`]}”`)),
    element("div", { className: "bar" },
      action("Accept", "a", () => decide("accept", id)), action("Reject", "r", () => decide("reject", id)),
      action("Change", "c", change)),
    scope, choices,
    others.length > 0 && [heading("Also here"), element("p", {}, others.flatMap((other, k) =>
      [k ? ", " : null, link(`${other.name} (${other.source})`, () => pick(other))]))],
    heading("Why it matched"), element("p", {}, reason(mention)),
    mention.scope !== "corrected" && mention.spans.length === 1 && explanation("Details", { text, id, vocabularies: [source] }),
    conceptPanel(id, source),
  ].flat();
}

export function wordsPanel(words, { vocabularies, decide }) {
  return [
    element("h2", {}, `“${words}”`), scopeChoice(),
    heading("Add it as"), candidates(words, vocabularies, id => decide("add", id)),
    heading("What lookup sees"), explanation("Its words, and the nearest entries", { text: words, vocabularies }),
  ];
}
