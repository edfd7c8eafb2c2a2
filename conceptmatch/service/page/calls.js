// Talking to the server, and making elements. Strings only ever become text nodes.

export async function call(path, body, method = body === undefined ? "GET" : "POST") {
  const headers = {}, token = sessionStorage.getItem("token");
  if (token) headers.Authorization = `Bearer ${token.replace(/[^!-~]/g, "")}`;
  if (body !== undefined && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await fetch(`/api/${path}`, { method, headers, body }).catch(() => {
    throw new Error("The server does not answer. Your text is kept; try again once it runs.");
  });
  if (reply.ok) return reply;
  const { errors } = await reply.json().catch(() => ({ errors: [reply.statusText] }));
  throw Object.assign(new Error(errors.join(" ")), { status: reply.status });
}

export const json = async (...request) => (await call(...request)).json();

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(child => child !== null && child !== undefined && child !== false));
  return made;
}

export async function save(reply) {
  const href = URL.createObjectURL(await reply.blob());
  element("a", { href, download: reply.headers.get("Content-Disposition").split('"')[1] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
