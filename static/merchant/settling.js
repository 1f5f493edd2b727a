// Guards a card in a list that changes by itself against a tap that was meant for another.

import { useLayoutEffect, useRef } from "kit";

// About as long as a finger needs to notice that its target has moved.
const SETTLING_MS = 400;

/** A ref for an element that takes no taps for a moment after it appears or moves. */
export function useSettling() {
  const card = useRef();
  const top = useRef();
  useLayoutEffect(() => {
    const { offsetTop } = card.current;
    if (offsetTop !== top.current) card.current.animate({ pointerEvents: ["none", "none"] }, SETTLING_MS);
    top.current = offsetTop;
  });
  return card;
}
