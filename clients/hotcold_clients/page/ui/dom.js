// Screens describe what should be there, and `patch` changes only what differs. So a rival's move
// never disturbs focus or a half-typed number. Strings only ever become text, never markup.
//
// A browser's translator also edits the page: it swaps text nodes for its own and reorders a
// sentence's parts. So `patch` compares with what it last drew, never with the DOM. Content that
// has not changed is left as the translator has it, and content that has is drawn afresh.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked", "selected"]);
const NEVER_TRANSLATED = new Set(["bdi", "code", "pre", "option"]);
/** A name between the marks that `isolated` puts around it, or a number, range or time. */
const NAME_OR_NUMBER = /(\u2068.*?\u2069|−?\d(?:[\d,.:–]*\d)?%?)/;

/** @type {{ attributes: Attributes, nodes: Map<string, any>, content: string }} */
const BLANK = { attributes: {}, nodes: new Map(), content: "" };

/** @type {WeakMap<Element, typeof BLANK>} */
const drawn = new WeakMap();

/** @param {string} text */
const unmarked = (text) => text.replace(/[\u2068\u2069]/g, "");

/**
 * An element, as in `h("p.note", { title }, "text")`. The attributes may be left out.
 * @param {string} name @param {Attributes | Child} [first] @param {Child[]} rest @returns {Tag}
 */
export function h(name, first, ...rest) {
  const isChild =
    !first || typeof first !== "object" || Array.isArray(first) || "children" in first;
  if (isChild) return { name, attributes: {}, children: [/** @type {Child} */ (first), ...rest] };
  return { name, attributes: first, children: rest };
}

/** Makes `parent` hold these children. @param {Element} parent @param {Child[]} children */
export function patch(parent, children) {
  const before = drawn.get(parent) ?? BLANK;
  const translated = /** @type {HTMLElement} */ (parent).translate;
  const wanted = [...keyed(children, "", translated ? shielded : unmarked)];
  const content = JSON.stringify(wanted.map(([key, child]) => (isText(child) ? child : key)));
  const intact = wanted.every(
    ([key, child]) => isText(child) || parent.contains(before.nodes.get(key) ?? null),
  );
  let { nodes } = before;
  if (content !== before.content || !intact) {
    nodes = new Map(
      wanted.map(([key, child]) => [
        key,
        isText(child) ? new Text(child) : (before.nodes.get(key) ?? create(child, parent)),
      ]),
    );
    arrange(parent, new Set(nodes.values()));
  }
  drawn.set(parent, { attributes: before.attributes, nodes, content });
  for (const [key, child] of wanted) if (!isText(child)) update(nodes.get(key), child);
}

/** @param {Tag | string} child */
const isText = (child) => typeof child === "string";

/** Puts the nodes in order. One that is in its place is not moved, since that takes its focus away.
 * @param {Element} parent @param {Set<ChildNode>} nodes */
function arrange(parent, nodes) {
  for (const node of [...parent.childNodes]) if (!nodes.has(node)) node.remove();
  let place = parent.firstChild;
  for (const node of nodes) {
    if (node === place) place = node.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/** A text with its names and numbers kept from the translator. @param {string} text */
function shielded(text) {
  if (!NAME_OR_NUMBER.test(text)) return text;
  const parts = text.split(NAME_OR_NUMBER).map((part, index) => {
    if (index % 2 === 0) return unmarked(part);
    return part[0] === "\u2068" ? h("bdi", part) : h("span", { translate: "no" }, part);
  });
  // One element, so that a flex or grid parent does not pull the sentence apart.
  return h("span", parts);
}

/** Patches, and if that takes away what had the focus, leaves the focus on what was around it.
 * @type {typeof patch} */
export function patchKeepingFocus(parent, children) {
  const around = [];
  for (let at = document.activeElement; at && parent.contains(at); at = at.parentElement) {
    around.push(at);
  }
  patch(parent, children);
  for (const element of /** @type {HTMLElement[]} */ (around)) {
    if (document.activeElement !== document.body) return;
    if (element.tabIndex < 0) element.tabIndex = -1;
    element.focus({ preventScroll: true });
  }
}

/**
 * The children with their keys. One that is left out, such as `false`, still counts as a position,
 * so its siblings keep their keys and their elements.
 * @param {Child[]} children @param {string} path @param {(text: string) => Tag | string} write
 * @returns {Generator<[string, Tag | string]>}
 */
function* keyed(children, path, write) {
  for (const [index, child] of children.entries()) {
    if (Array.isArray(child)) yield* keyed(child, `${path}${index}.`, write);
    else if (typeof child === "string" || typeof child === "number") {
      const text = write(String(child));
      if (text) yield [`${path}${index} ${typeof text}`, text];
    } else if (child && child !== true) {
      const { key } = child.attributes;
      yield [`${path}${key === undefined ? index : `#${key}`} ${child.name}`, child];
    }
  }
}

/** @param {Tag} child @param {Element} parent */
function create(child, parent) {
  const [name, ...classes] = child.name.split(".");
  const vector = name === "svg" || parent.namespaceURI === SVG;
  const element = vector ? document.createElementNS(SVG, name) : document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  if (name === "button") element.setAttribute("type", "button");
  if (NEVER_TRANSLATED.has(name)) element.setAttribute("translate", "no");
  const { focus } = child.attributes;
  if (focus === true) queueMicrotask(() => takeFocus(element));
  else if (focus) setTimeout(takeFocus, focus, element);
  return element;
}

/** Takes the focus, unless the user has put it in a control. @param {HTMLElement | SVGElement} element */
function takeFocus(element) {
  if (document.activeElement?.matches("body, [tabindex='-1']"))
    element.focus({ preventScroll: true });
}

/** @param {HTMLElement} element @param {Tag} tag */
function update(element, { attributes, children }) {
  const before = drawn.get(element) ?? BLANK;
  for (const name of Object.keys({ ...before.attributes, ...attributes })) {
    const value = attributes[name];
    if (value === before.attributes[name] || name === "key" || name === "focus") continue;
    if (name === "style") {
      for (const [property, to] of Object.entries(attributes.style ?? {})) {
        element.style.setProperty(property, String(to));
      }
    } else if (name.startsWith("on")) Object.assign(element, { [name]: value && handle });
    else if (PROPERTIES.has(name)) Object.assign(element, { [name]: value ?? "" });
    else if (value === undefined || (value === false && !name.startsWith("aria-"))) {
      element.removeAttribute(name);
    } else element.setAttribute(name, unmarked(String(value)));
  }
  drawn.set(element, { ...before, attributes });
  patch(element, children);
}

/** While a handler's promise is open its element is busy: a double tap acts once.
 * @this {HTMLElement} @param {Event} event */
function handle(event) {
  if (event.type === "submit") event.preventDefault();
  if (this.hasAttribute("aria-busy")) return;
  const handler = /** @type {(event: Event) => unknown} */ (
    drawn.get(this)?.attributes[`on${event.type}`]
  );
  const work = handler(event);
  if (work instanceof Promise) {
    this.setAttribute("aria-busy", "true");
    work.finally(() => this.removeAttribute("aria-busy"));
  }
}
