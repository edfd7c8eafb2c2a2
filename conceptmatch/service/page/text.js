// The text with its mentions. Each has a line of its own under its words, so no word is shown twice.
// The server's offsets count code points, and JavaScript's count UTF-16 units.

import { element } from "./calls.js";

const TAGS = {
  negated: "negated", uncertain: "uncertain", historical: "past", hypothetical: "if", other_person: "other person",
};
const LANE = 5, MOST_LANES = 6;

export const tagsOf = mention => Object.keys(TAGS).filter(kind => mention.assertion?.[kind]);

// The shortest mentions get the lines nearest to the text.
function lanesOf(mentions, size) {
  const taken = new Uint8Array(size), lanes = new Map();
  for (const mention of [...mentions].sort((a, b) => a.end - a.start - (b.end - b.start))) {
    const places = mention.spans.map(span => taken.subarray(...span));
    const used = places.reduce((all, own) => own.reduce((bits, one) => bits | one, all), 0);
    let lane = 0;
    while (used >> lane & 1 && lane < MOST_LANES - 1) lane++;
    for (const own of places) own.forEach((bits, k) => own[k] = bits | 1 << lane);
    lanes.set(mention, lane);
  }
  return lanes;
}

// The text, cut at each line end and wherever a mention starts or ends.
function piecesOf(points, mentions) {
  const starting = new Map([[0, []], [points.length, []]]);
  points.forEach((point, k) => point === "\n" && starting.set(k + 1, []));
  for (const mention of mentions) {
    for (const [start, end] of mention.spans) {
      for (const edge of [start, end]) if (!starting.has(edge)) starting.set(edge, []);
      starting.get(start).push({ mention, end });
    }
  }
  const edges = [...starting.keys()].sort((a, b) => a - b);
  let open = [];
  return edges.slice(0, -1).map((start, k) => {
    open = [...open.filter(one => one.end > start), ...starting.get(start)];
    return { start, end: edges[k + 1], mentions: open.map(one => one.mention) };
  });
}

export class TextView {
  constructor(box, colourOf, onPick) {
    Object.assign(this, { box, colourOf, pieces: [], points: [] });
    box.addEventListener("click", event => {
      const piece = this.pieces.find(one => one.node === event.target);
      if (piece && getSelection().isCollapsed) onPick(piece.mentions);
    });
  }

  // Only the paragraphs that look different are drawn again, so a decision in a long text is quick.
  show(text, mentions) {
    if (text !== this.text) {
      Object.assign(this, { text, points: Array.from(text), paragraphs: [] });
      this.box.replaceChildren();
      this.box.scrollTop = 0;
    }
    const lanes = lanesOf(mentions, this.points.length), groups = [[]];
    this.pieces = piecesOf(this.points, mentions);
    for (const piece of this.pieces) {
      piece.mentions.sort((a, b) => lanes.get(a) - lanes.get(b));
      groups.at(-1).push(piece);
      if (this.points[piece.end - 1] === "\n") groups.push([]);
    }
    this.paragraphs = groups.map((pieces, k) => {
      const look = JSON.stringify(pieces.map(({ end, mentions }) =>
        [end, mentions.map(one => [one.id, one.source, one.spans, one.verdict, tagsOf(one), lanes.get(one)])]));
      const old = this.paragraphs[k], node = old?.look === look ? old.node : this.paragraph(pieces, lanes);
      if (!old) this.box.append(node);
      else if (node !== old.node) old.node.replaceWith(node);
      let child = node.firstChild;
      for (const piece of pieces) [piece.node, child] = [child, child.nextSibling];
      return { look, node };
    });
  }

  paragraph(pieces, lanes) {
    const paragraph = element("div");
    let deepest = 0;
    for (const { start, end, mentions } of pieces) {
      const node = paragraph.appendChild(element("span", {}, this.words(start, end)));
      if (!mentions.length) continue;
      this.underline(node, start, end, mentions, lanes);
      deepest = Math.max(deepest, lanes.get(mentions.at(-1)) + 1);
    }
    paragraph.style.setProperty("--lanes", deepest);
    return paragraph;
  }

  underline(node, start, end, over, lanes) {
    const standing = over.filter(mention => mention.verdict !== "reject");
    const depth = (lanes.get(over.at(-1)) + 1) * LANE;
    node.className = standing.length ? "mention" : "mention rejected";
    node.title = over.map(mention => `${mention.name} (${mention.id})`).join("\n");
    node.style.paddingBottom = `${depth}px`;
    node.style.backgroundImage = over.map(mention => {
      const rejected = mention.verdict === "reject", colour = rejected ? "#aab1bc" : this.colourOf(mention.source);
      const dash = rejected ? 2 : tagsOf(mention).length ? 6 : 0;
      return `repeating-linear-gradient(90deg, ${colour} 0 ${dash || 3}px, ${dash ? "transparent" : colour} 0 ${dash + 3}px)`;
    }).join();
    node.style.backgroundSize = "100% 3px";
    node.style.backgroundPosition = over.map(one => `left 0 bottom ${depth - lanes.get(one) * LANE - 4}px`).join();
    // A mention inside another that has the same tag needs none of its own.
    const outer = new Set(standing.filter(mention => mention.start < start).flatMap(tagsOf));
    const tags = new Set(standing.filter(mention => mention.start === start).flatMap(tagsOf).filter(tag => !outer.has(tag)));
    if (tags.size) node.dataset.before = [...tags].map(kind => TAGS[kind]).join(", ");
    if (tags.has("negated")) node.dataset.negated = "";
    if (standing.some(mention => mention.end === end && mention.verdict === "accept")) node.dataset.accepted = "";
  }

  words(start, end) {
    return this.points.slice(start, end).join("");
  }

  // Mark a mention, or else a span of words, or neither.
  mark(mention, span) {
    for (const { node, mentions } of this.pieces) node.classList.toggle("current", mentions.includes(mention));
    CSS.highlights?.delete("words");
    if (`${this.selected()}` !== `${span}` && this.box.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
    if (span) {
      const range = new Range();
      range.setStart(...this.locate(span[0]));
      range.setEnd(...this.locate(span[1]));
      CSS.highlights?.set("words", new Highlight(range));
      const below = range.getBoundingClientRect().top - this.box.getBoundingClientRect().top;
      if (below < 0 || below > this.box.clientHeight - 30) this.box.scrollTop += below - 60;
    }
    this.box.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }

  locate(offset) {
    const piece = this.pieces.find(one => offset <= one.end);
    return [piece.node.firstChild, this.words(piece.start, offset).length];
  }

  // The span that the user has selected, without white space at its ends.
  selected() {
    const selection = getSelection();
    if (selection.isCollapsed || !this.box.contains(selection.getRangeAt(0).commonAncestorContainer)) return null;
    const range = selection.getRangeAt(0), before = new Range();
    before.setStart(this.box, 0);
    before.setEnd(range.startContainer, range.startOffset);
    const words = range.toString(), start = Array.from(before.toString()).length + words.length - words.trimStart().length;
    return words.trim() ? [start, start + Array.from(words.trim()).length] : null;
  }

  // The next place of some words, in any case, from an offset on and then from the top.
  find(words, from) {
    const { text } = this;
    const pattern = new RegExp(words.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
    pattern.lastIndex = this.words(0, from).length;
    const match = pattern.exec(text) ?? pattern.exec(text);
    if (!match) return null;
    const start = Array.from(text.slice(0, match.index)).length;
    return [start, start + Array.from(match[0]).length];
  }
}
