// Screens describe what should be there, and `patch` changes only what differs. So a rival's move
// never disturbs focus or a half-typed number. Strings only ever become text nodes.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked", "selected"]);

/** @type {{ attributes: Attributes, nodes: Map<string, any> }} */
const BLANK = { attributes: {}, nodes: new Map() };

/** @type {WeakMap<Element, typeof BLANK>} */
const drawn = new WeakMap();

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
  const { attributes, nodes: before } = drawn.get(parent) ?? BLANK;
  const wanted = new Map(keyed(children, ""));
  const nodes = new Map();
  for (const [key, node] of before) if (!wanted.has(key)) node.remove();
  let place = parent.firstChild;
  for (const [key, child] of wanted) {
    const node = before.get(key) ?? create(child, parent);
    if (node === place) place = node.nextSibling;
    else parent.insertBefore(node, place);
    if (typeof child !== "string") update(node, child);
    else if (node.data !== child) node.data = child;
    nodes.set(key, node);
  }
  drawn.set(parent, { attributes, nodes });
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
 * A child that is left out keeps its number, so that its siblings keep their elements.
 * @param {Child[]} children @param {string} path @returns {Generator<[string, Tag | string]>}
 */
function* keyed(children, path) {
  for (const [index, child] of children.entries()) {
    if (Array.isArray(child)) yield* keyed(child, `${path}${index}.`);
    else if (typeof child === "string" || typeof child === "number") {
      yield [path + index, String(child)];
    } else if (child && child !== true) {
      const { key } = child.attributes;
      yield [`${path}${key === undefined ? index : `#${key}`} ${child.name}`, child];
    }
  }
}

/** @param {Tag | string} child @param {Element} parent */
function create(child, parent) {
  if (typeof child === "string") return document.createTextNode(child);
  const [name, ...classes] = child.name.split(".");
  const vector = name === "svg" || parent.namespaceURI === SVG;
  const element = vector ? document.createElementNS(SVG, name) : document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  if (name === "button") element.setAttribute("type", "button");
  const { focus } = child.attributes;
  if (focus === true) queueMicrotask(() => takeFocus(element));
  else if (focus) setTimeout(takeFocus, focus, element);
  return element;
}

/** Never from something that the user is busy with. @param {HTMLElement | SVGElement} element */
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
    } else element.setAttribute(name, String(value));
  }
  drawn.set(element, { attributes, nodes: before.nodes });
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
