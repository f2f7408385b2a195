// Preact with htm. Whatever is put into a template is text, never markup.
import htm from "../vendor/htm.js";
import { useLayoutEffect, useRef, useState } from "../vendor/preact-hooks.js";
import { h } from "../vendor/preact.js";

export * from "../vendor/preact-hooks.js";
export { render } from "../vendor/preact.js";
export const html = htm.bind(h);

/** A value that lives outside any component. */
export function shared(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener(next);
    },
    on(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useShared(source) {
  const [value, setValue] = useState(source.get());
  useLayoutEffect(() => {
    setValue(source.get());
    return source.on(setValue);
  }, [source]);
  return value;
}

/** A ref for an element, and that element's size. */
export function useSize() {
  const ref = useRef();
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, size];
}

export function useTitle(title) {
  useLayoutEffect(() => {
    document.title = title ? `${title} · counsel` : "counsel";
  }, [title]);
}

/** On a narrow screen a choice's detail lies below it, out of sight. */
export function reveal(selector, block) {
  if (!matchMedia("(max-width: 820px)").matches) return;
  requestAnimationFrame(() => document.querySelector(selector)?.scrollIntoView({ block }));
}
