// Steps run one after another, so that quick keys act on what the last one left. One that fails says so.

import { $ } from "./calls.js";

let queue = Promise.resolve(), pressed = queue, afterEach = () => {}, lasting = false;

export const onStepEnd = handler => afterEach = handler;
export const isIncomplete = () => lasting;

// An error with its own `retry` means that the page shows too little, so it stays until `mended`.
export function fail(error, retry) {
  lasting = Boolean(error.retry);
  $("problem").textContent = error.message;
  $("error").hidden = false;
  Object.assign($("retry"), { hidden: !error.passing && !lasting, onclick: () => run(error.retry ?? retry) });
  if (error.status === 401) {
    $("login").hidden = false;
    $("token").focus();
  }
}

export function mended() {
  if (lasting) $("error").hidden = true;
  lasting = false;
}

export function run(step) {
  queue = queue.then(() => {
    $("error").hidden = !lasting;
    return step();
  }).catch(error => fail(error, step)).then(() => afterEach());
}

// A key may queue a step of its own, which must be done before the next key is looked at.
export function press(act) {
  pressed = pressed.then(() => queue).then(act);
}
