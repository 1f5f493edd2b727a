// A value that lives outside any component, and redraws the components that use it.

import { useLayoutEffect, useState } from "preact/hooks";

export function signal(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of [...listeners]) listener(next);
    },
    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useSignal(source) {
  const [, redraw] = useState();
  const drawn = source.get();
  useLayoutEffect(() => {
    if (source.get() !== drawn) redraw({});
    return source.watch(() => redraw({}));
  }, [source]);
  return drawn;
}
