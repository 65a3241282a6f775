type Child = Node | string | false | null | undefined;

/** An element. Strings become text nodes, so nothing that a user wrote is read as HTML. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function button(text: string, onclick: () => void, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className: `nv-button ${className}`, onclick }, text);
}

/** A button that shows a stroked 16 by 16 path. */
export function iconButton(label: string, path: string, onclick: () => void): HTMLButtonElement {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", path);
  const className = "nv-button nv-icon";
  return h("button", { type: "button", className, title: label, ariaLabel: label, onclick }, svg);
}

/** In Chinese and Japanese input. Safari marks the key that ends a composition only by its code. */
export function belongsToInputMethod(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
