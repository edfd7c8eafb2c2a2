// The open documents, and what the tab remembers through reloads. The server keeps only decisions.

import { counted, json } from "./calls.js";

const AT_ONCE = 6, ROOM_FOR_A_REQUEST = 10_000;
const stored = key => JSON.parse(sessionStorage.getItem(key));

export const documents = stored("documents") ?? [];
export const state = {
  mode: "editor", shown: 0, focus: null, pair: null, hidden: [], nested: false, undo: [],
  // The editor's text, and whether it is that of the document shown.
  draft: "", revising: false,
  // The ids of texts that no file has, and of texts without mentions that were marked as done.
  typed: [], read: [],
  ...stored("state"),
};
const unsaved = new Set();

function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    sessionStorage.removeItem(key);
    unsaved.add(key);
  }
}

export const keepState = () => remember("state", state);
export const keepDocuments = () => remember("documents", documents);
addEventListener("beforeunload", event => unsaved.size && event.preventDefault());

// The same for the same text in any tab, so that downloads made on different days can be put together.
export function fingerprint(text) {
  let hash = 0xcbf29ce484222325n;
  for (const word of text.match(/\S+/g) ?? []) {
    let small = 0;
    for (let k = 0; k < word.length; k++) small = Math.imul(small, 31) + word.charCodeAt(k) >>> 0;
    hash = BigInt.asUintN(64, (hash ^ BigInt(small)) * 0x100000001b3n);
  }
  return (hash >> 16n).toString(16).padStart(12, "0").slice(0, 10);
}

// All that is open must fit in one request, or it could not be downloaded.
export function checkSize(wanted, limit) {
  if (new Blob([JSON.stringify(wanted)]).size <= limit - Math.min(ROOM_FOR_A_REQUEST, limit / 10) && wanted.length <= 10_000) return;
  throw new Error(`The open texts would be over the limit of ${limit.toLocaleString("en")} bytes, or of 10,000 documents. Open fewer at a time.`);
}

// Gives the place of the first, and how many had to be renamed. One that is open already is not added again.
export function add(arriving, limit) {
  const all = [...documents], places = new Map(all.map(({ id }, k) => [id.toLowerCase(), k]));
  let first = null, renamed = 0;
  for (const one of arriving) {
    const isTaken = id => places.has(id.toLowerCase()) && all[places.get(id.toLowerCase())].text !== one.text;
    let { id } = one;
    renamed += isTaken(id);
    while (isTaken(id)) id += `-${fingerprint(one.text)}`;
    if (!places.has(id.toLowerCase())) places.set(id.toLowerCase(), all.push({ ...one, id }) - 1);
    first ??= places.get(id.toLowerCase());
  }
  checkSize(all, limit);
  for (const one of all.slice(documents.length)) documents.push(one);
  keepDocuments();
  return { first, notes: renamed ? [`${counted(renamed, "document")} had the id of another, and got a longer one.`] : [] };
}

async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((done, fail) => entry.file(done, fail))];
  const reader = entry.createReader(), entries = [];
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length;) entries.push(...some);
  const visible = entries.filter(({ name }) => !name.startsWith(".") && !name.endsWith(".ann"));
  visible.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return (await Promise.all(visible.map(filesIn))).flat();
}

// The files of a drop, with those in its folders. The drop can be asked only while its event lasts.
export async function dropped(transfer) {
  const items = [...transfer.items].filter(item => item.kind === "file");
  const each = items.map(item => item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile());
  return (await Promise.all(each)).flat();
}

// For each file, the server's reply or an error.
export async function read(files, columns, limit, onProgress) {
  const results = [];
  for (let at = 0; at < files.length; at += AT_ONCE) {
    onProgress(at);
    results.push(...await Promise.all(files.slice(at, at + AT_ONCE).map(async file => {
      if (file.size > limit) return { file, error: new Error(`${file.name} is over the limit of ${limit.toLocaleString("en")} bytes. Split it.`) };
      return json(`read?${new URLSearchParams({ name: file.name, ...columns })}`, file).catch(error => {
        if (error.passing || error.status === 401) throw error;
        return { file, error };
      });
    })));
  }
  return results;
}
