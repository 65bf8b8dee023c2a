/** Return a new element with `properties` and `children`. A string child is text, never HTML. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Return whether the target of `event` is inside an element that matches `selector`. */
export function isInside(event: Event, selector: string): boolean {
  return event.target instanceof Element && event.target.closest(selector) !== null;
}

/** Return whether any of `element` is between the top and the bottom of `scroller`. */
export function isInViewport(element: Element, scroller: Element): boolean {
  const [box, viewport] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  return box.height > 0 && box.bottom > viewport.top && box.top < viewport.bottom;
}
