// Templates. What is put into one is only ever text or a property, never markup.

import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);

/** Resolves once the stylesheet has loaded, or has failed to. */
export function addStylesheet(href) {
  return new Promise((done) => {
    const link = { rel: "stylesheet", href, onload: done, onerror: done };
    document.head.prepend(Object.assign(document.createElement("link"), link));
  });
}
