// Says whether what is on the screen is live.

import { h, region } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { callout } from "./status.js";

// A tunnel that has dropped, or a suspended command, leaves a request unanswered for ever.
const PATIENCE_MS = 10_000;
const GONE =
  "The dashboard has stopped, or cannot be reached. If you start it again, open its new URL.";

const troubles = { server: null, view: null };
const banner = region(
  "div",
  (trouble) => trouble && callout("warn", "alert", h("b", "Not live. "), sentence(trouble)),
);

function show(change) {
  const { server, view } = Object.assign(troubles, change);
  const trouble = server ?? view;
  const pulse = document.querySelector("#pulse");
  pulse.textContent = trouble ? "Disconnected" : "Live";
  pulse.className = `pulse ${trouble ? "warn" : "good"}`;
  banner.show(trouble);
}

/** Says why the open view has only old data. Null takes that back. */
export function setViewTrouble(view) {
  if (view !== troubles.view) show({ view });
}

export function watchConnection() {
  document.querySelector("#connection").append(banner);
  poll(() => "/pulse", new AbortController().signal, {
    pause: () => 2000,
    patience: PATIENCE_MS,
    onData: ({ trouble }) => show({ server: trouble }),
    onProblem: ({ status, message }) => show({ server: status ? message : GONE }),
  });
}
