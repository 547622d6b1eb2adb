/**
 * Finds an element that the page is known to have.
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement}
 */
export function element(selector, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** Puts the number of waiting calls in the tab's title. */
export function updateTitle() {
  const waiting = document.querySelectorAll(".card").length;
  document.title = `${waiting ? `(${waiting}) ` : ""}${element("main").dataset.title} · ssg`;
}

let toastTimer = 0;

/**
 * @param {string} message
 * @param {boolean} [good]
 */
export function toast(message, good = false) {
  const box = element("#toast");
  box.textContent = message;
  box.dataset.kind = good ? "good" : "bad";
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => box.replaceChildren(), good ? 2500 : 8000);
}

/**
 * Makes a job that never runs twice at once. Calls that come meanwhile lead to one more run, after the pause.
 * @param {() => Promise<void>} job
 * @param {number} pause in milliseconds
 * @returns {() => Promise<void>}
 */
export function coalesced(job, pause) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await job().catch(console.warn); // The stream of changes reports a lost connection.
      if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    }
    running = false;
  };
}

/**
 * What tells a node from its siblings. One that has none goes by its place.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.getAttribute("id") ?? node.getAttribute(node instanceof HTMLOptionElement ? "value" : "name")}`;
}

/**
 * Makes a part of the page like its fresh copy, and touches only what differs. So the focus, typed text, what is
 * unfolded and how far it is scrolled all stay.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "selected" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = [...old.childNodes];
  const children = [...fresh.childNodes].map((wanted) => {
    const at = spare.findIndex((node) => keyOf(node) === keyOf(wanted));
    if (at < 0) return wanted;
    const [kept] = spare.splice(at, 1);
    morph(kept, wanted);
    return kept;
  });
  for (const node of spare) node.remove();
  children.forEach((node, i) => node === old.childNodes[i] || old.insertBefore(node, old.childNodes[i] ?? null));
}

/**
 * Runs a change that may push an element up or down, and scrolls to make up for that.
 * @param {Element} anchor
 * @param {() => void} change
 */
export function keepingPlace(anchor, change) {
  const before = anchor.getBoundingClientRect().top;
  change();
  if (anchor.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - before);
}

/** How far the page's own content is scrolled, whatever cards stand above it. */
export const place = () => -element("main").getBoundingClientRect().top;

/** @param {number} wanted */
export const returnTo = (wanted) => scrollBy(0, wanted - place());
