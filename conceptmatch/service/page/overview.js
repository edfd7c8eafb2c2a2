// The concepts of all open documents, each with the words that it was found as.

import { counted, element, link, note } from "./calls.js";

const PAGE = 60;

export const keyOf = pair => `${pair.id}\n${pair.text}`;
const standing = pairs => pairs.flatMap(pair => pair.mentions).filter(([, , verdict]) => verdict !== "reject");
export const documentsOf = mentions => new Set(mentions.map(([number]) => number)).size;

// What was decided for all its mentions, or else for how many of them.
export function verdictOf({ verdict, mentions }) {
  const own = mentions.filter(mention => mention[2] !== verdict).length;
  if (verdict) return `${verdict}ed${own ? `, ${counted(own, "exception")}` : ""}`;
  return own ? `${own.toLocaleString("en")} decided` : "";
}

export class Overview {
  constructor(box, colourOf, onPick) {
    Object.assign(this, { box, colourOf, onPick, concepts: [], pairs: [], nodes: new Map(), size: PAGE });
  }

  // The server puts the pairs that are most worth judging first, and a concept stands where its first does.
  show(pairs, filter, key) {
    const concepts = new Map(), wanted = filter.trim().toLowerCase();
    for (const pair of pairs) {
      if (!concepts.has(pair.id)) concepts.set(pair.id, []);
      concepts.get(pair.id).push(pair);
    }
    const judged = pairs.filter(pair => pair.verdict).length;
    this.summary = `${counted(concepts.size, "concept")} and ${counted(standing(pairs).length, "mention")}. `
      + `${judged.toLocaleString("en")} of ${counted(pairs.length, "wording")} judged.`;
    this.concepts = [...concepts.values()].filter(own =>
      own.some(({ id, name, text }) => `${id}\n${name}\n${text}`.toLowerCase().includes(wanted)));
    this.pairs = this.concepts.flat();
    this.current = this.pairs.find(pair => keyOf(pair) === key);
    this.draw();
  }

  draw() {
    const left = this.concepts.length - this.size, top = this.box.scrollTop;
    this.nodes.clear();
    this.box.replaceChildren(element("div", {},
      this.concepts.slice(0, this.size).map(own => this.row(own)),
      !this.concepts.length && note("No concept to show."),
      left > 0 && element("button", { onclick: () => this.grow(this.size + 1) }, `Show more (${left.toLocaleString("en")} left)`)));
    this.box.scrollTop = top;
    this.nodes.get(this.current)?.classList.add("current");
  }

  grow(size) {
    this.size = size + PAGE - 1;
    this.draw();
  }

  row(pairs) {
    const [{ id, name, source }] = pairs, mentions = standing(pairs);
    const row = element("div", { className: "concept" },
      element("div", {}, link(name, () => this.onPick(pairs[0])),
        note(`${id} · ${counted(mentions.length, "mention")} in ${counted(documentsOf(mentions), "document")}`)),
      element("div", {}, pairs.map(pair => {
        const node = element("button", { className: `pair ${pair.verdict ?? ""}`, onclick: () => this.onPick(pair) },
          element("span", {}, pair.mentions.length.toLocaleString("en")), element("span", { className: "words" }, pair.text),
          element("span", { className: "note" }, pair.rule.replaceAll("_", " ").replaceAll("+", ", ")), element("span", {}, verdictOf(pair)));
        this.nodes.set(pair, node);
        return node;
      })));
    row.style.setProperty("--colour", this.colourOf(source));
    return row;
  }

  mark(pair) {
    this.nodes.get(this.current)?.classList.remove("current");
    this.current = pair;
    if (pair && !this.nodes.has(pair)) this.grow(this.concepts.findIndex(own => own.includes(pair)) + 1);
    this.nodes.get(pair)?.classList.add("current");
    this.nodes.get(pair)?.scrollIntoView({ block: "nearest" });
  }
}
