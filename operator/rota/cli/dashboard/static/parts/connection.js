// Says whether what is on the screen is live.

import { h, region } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { callout } from "./status.js";

export function watchConnection() {
  const pulse = document.querySelector("#pulse");
  const banner = region(
    "div",
    (trouble) => trouble && callout("warn", "alert", h("b", "Not live. "), sentence(trouble)),
  );
  document.querySelector("#connection").append(banner);

  function show(trouble) {
    pulse.textContent = trouble ? "Disconnected" : "Live";
    pulse.className = `pulse ${trouble ? "warn" : "good"}`;
    banner.show(trouble);
  }

  poll(() => "/pulse", new AbortController().signal, {
    pause: () => 2000,
    onData: ({ trouble }) => show(trouble),
    onProblem: ({ status, message }) =>
      show(status ? message : "The dashboard has stopped. Start it again, and open its new URL."),
  });
}
