// The calls that wait for approval. A key or a click answers only the card that the person meant it for.
import { coalesced, element, keepingPlace, morph, place, returnTo, toast, updateTitle } from "./dom.js";
import { parse, request } from "./session.js";

/** A card that appears, moves or gets the pick may meet a click or key meant for another. For this many ms it takes no answer. */
const settleTime = 600;
/** When the picked card ends by itself, a new one gets the pick only after this many ms without a key. */
const quietTime = 5000;

const tray = element("#approvals");
/** @type {WeakMap<Element, number>} */
const deadlines = new WeakMap();
/** @type {WeakMap<Element, number>} */
const settled = new WeakMap();
/** When the picked card ended with no answer from this tab, or a key was last pressed for it. */
let pickLost = -Infinity;
/** @type {{main: Element, place: number} | null} Where the person was reading when a card called them to the top. */
let calledFrom = null;

/** @returns {HTMLFormElement[]} */
const cards = () => [...tray.querySelectorAll("form")];

/** @returns {HTMLElement | null} the card that keys act on */
const pickedCard = () => tray.querySelector(".picked");

/** @param {Element | null | undefined} card */
function pick(card) {
  for (const other of cards()) other.classList.toggle("picked", other === card);
}

/** @param {Element} part */
function inSight(part) {
  const { top, bottom } = part.getBoundingClientRect();
  return bottom > 120 && top < innerHeight - 100;
}

/**
 * @param {string} key
 * @returns {boolean} whether it is one of the cards' keys
 */
export function pressOnCard(key) {
  const list = cards();
  const card = pickedCard();
  if (key === "j" || key === "k") {
    list[card ? list.findIndex((other) => other === card) + (key === "j" ? 1 : -1) : 0]?.focus();
    return true;
  }
  if (!["a", "d", "s", "n", "h"].includes(key)) return false;
  const control = card?.querySelector(`[data-key="${key}"]`);
  if (!card) {
    if (list.length || performance.now() - pickLost < quietTime) pickLost = performance.now();
    if (list.length) toast("The call that you had picked has ended. Press J to pick another.");
  } else if (key !== "h" && !inSight(card)) {
    card.scrollIntoView(); // A key does not answer a card that is out of sight: it shows it.
  } else if (control instanceof HTMLInputElement) control.focus();
  else if (control instanceof HTMLElement) control.click();
  return true;
}

/**
 * Cards that stay are left alone, so that a half-typed note survives.
 * @param {ParentNode} [fresh] Without it, no call waits.
 */
export function showCards(fresh) {
  const wanted = [...(fresh?.querySelectorAll("form") ?? [])];
  const before = cards();
  const gone = before.filter((card) => !wanted.some((other) => other.id === card.id));
  const added = wanted.filter((card) => !document.getElementById(card.id));
  if (gone.some((card) => card === pickedCard() && !card.ariaBusy)) pickLost = performance.now();
  if (added.length && !before.length) calledFrom = scrollY ? { main: element("main"), place: place() } : null;

  const missed = element("#missed").firstElementChild;
  const pastTray = scrollY > 0 && place() > -100;
  keepingPlace(pastTray ? element("main") : (pickedCard() ?? tray), () => {
    for (const card of gone) card.remove();
    element("#missed").before(...added);
    if (fresh) morph(element("#missed"), element("#missed", fresh));
  });
  wanted.forEach(update);
  (gone.length ? cards() : added).forEach(settle);

  if (added.length && added.length === wanted.length && performance.now() - pickLost > quietTime) pick(added[0]);
  if (added.length && !before.length) scrollTo(0, 0);
  if (gone.length && !wanted.length && calledFrom?.main.isConnected) returnTo(calledFrom.place);
  const latest = element("#missed").firstElementChild;
  if (latest && latest !== missed && !inSight(latest)) toast(latest.lastChild?.textContent ?? "");
  countDown();
  updateTitle();
}

/** @param {HTMLFormElement} fresh */
function update(fresh) {
  const card = element(`#${fresh.id}`);
  deadlines.set(card, Date.now() + Number(fresh.dataset.left));
  element("progress", card).setAttribute("max", element("progress", fresh).getAttribute("max") ?? "");
  // It keeps its room, so that no other button moves under the pointer.
  if (element(".hold", fresh).hidden) element(".hold", card).ariaDisabled = "true";
}

/** @param {Element} card */
const settle = (card) => settled.set(card, Date.now() + settleTime);

export const refreshCards = coalesced(async () => {
  const response = await request("/approvals");
  showCards(response.ok ? await parse(response) : undefined);
}, 0);

function countDown() {
  for (const card of cards()) {
    const left = Math.max(0, (deadlines.get(card) ?? 0) - Date.now());
    const seconds = Math.ceil(left / 1000);
    element(".countdown", card).textContent = seconds < 100 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
    element("progress", card).setAttribute("value", String(left));
    card.classList.toggle("urgent", left < 5000);
    for (const button of card.querySelectorAll("button")) button.disabled = !button.matches(".hold") && Date.now() < (settled.get(card) ?? 0);
    if (left === 0) refreshCards();
  }
}

/**
 * @param {HTMLFormElement} card
 * @param {string} choice
 */
async function answer(card, choice) {
  if (card.ariaBusy) return;
  card.ariaBusy = "true";
  const list = cards();
  const neighbour = list[list.indexOf(card) + 1] ?? list[list.indexOf(card) - 1];
  const body = new URLSearchParams({ answer: choice, note: String(new FormData(card).get("note")) });
  try {
    const response = await request(card.action, { method: "POST", body });
    toast(response.status === 401 ? "The token has expired." : await response.text(), response.ok);
    pickLost = response.ok ? -Infinity : performance.now();
    if (response.ok && (pickedCard() ?? card) === card) pick(neighbour?.isConnected ? neighbour : cards().find((other) => other !== card));
    if (!response.ok) card.ariaBusy = null;
  } catch {
    toast("The dashboard cannot be reached.");
    card.ariaBusy = null;
  }
  cards().forEach(settle);
  countDown();
  refreshCards();
}

/** @param {string} address */
const post = (address) => request(address, { method: "POST" }).catch(() => toast("The dashboard cannot be reached."));

/**
 * Whoever scrolls in a card, unfolds a part or types a note is reading it, and gets the time for that.
 * @param {Event} event
 */
function hold({ target }) {
  const button = target instanceof Element ? target.closest(".card")?.querySelector(".hold") : null;
  if (!button || button.ariaDisabled) return;
  button.ariaDisabled = "true";
  post("/hold");
}

tray.addEventListener("scroll", hold, true);
tray.addEventListener("input", hold);

tray.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button, summary") : null;
  if (button?.matches(".hold, .reveal, summary")) hold(event);
  if (!(button instanceof HTMLButtonElement)) return;
  event.preventDefault(); // Enter in the note arrives here too, as a click on Deny.
  if (event.detail > 1) return; // The second click of a double one.
  if (!button.form) post("/dismiss");
  else if (button.value) answer(button.form, button.value);
  else if (button.matches(".reveal")) {
    const offer = element(".always", button.form);
    offer.hidden = !offer.hidden;
    button.ariaExpanded = String(!offer.hidden);
    element("button", offer).focus();
  }
});

// A key that is held down must not answer a second time, nor save a rule before it was seen.
tray.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});

tray.addEventListener("focusin", (event) => {
  const card = event.target instanceof Element ? event.target.closest("form") : null;
  if (card) pick(card);
});

setInterval(countDown, 100);
cards().forEach(update);
cards().forEach(settle);
pick(cards()[0]);
countDown();
