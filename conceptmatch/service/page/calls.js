// Talking to the server, and making elements. Strings only ever become text nodes.

export async function call(path, body, method = body === undefined ? "GET" : "POST") {
  const headers = {}, token = sessionStorage.getItem("token");
  if (token) headers.Authorization = `Bearer ${token.replace(/[^!-~]/g, "")}`;
  if (body !== undefined && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await fetch(`/api/${path}`, { method, headers, body }).catch(() => {
    throw Object.assign(new Error("The server does not answer. Your texts are kept."), { passing: true });
  });
  if (reply.ok) return reply;
  const { status } = reply, { errors = [`The request failed with status ${status}.`], columns } = await reply.json().catch(() => ({}));
  throw Object.assign(new Error(errors.join(" ")), { status, columns, passing: status >= 500 || status === 408 });
}

export const json = async (...request) => (await call(...request)).json();

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(child => child !== null && child !== undefined && child !== false));
  return made;
}

export const $ = id => document.getElementById(id);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const note = (...parts) => element("p", { className: "note" }, ...parts);
export const link = (label, onclick) => element("button", { className: "link", onclick }, label);

export async function save(reply) {
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: reply.headers.get("Content-Disposition").split('"')[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
