// Moves between pages without loading them anew, keeps them live, and handles forms and keys.
import { pressOnCard, refreshCards, showCards } from "./cards.js";
import { coalesced, element, morph, place, returnTo, toast, updateTitle } from "./dom.js";
import { keepToken, listen, parse, request } from "./session.js";

const unreachable = "The dashboard cannot be reached. Start it with ssg serve.";
let visits = 0;
/** The visit whose page is shown. */
let shown = 0;

/**
 * Fetches the current address. It gives nothing if the person has moved on meanwhile.
 * @param {string} [from] the call with which a list of calls is to start
 * @returns {Promise<Document | null>}
 */
async function fetchPage(from) {
  const visit = visits;
  const address = new URL(location.href);
  if (from) address.searchParams.set("from", from);
  const page = await parse(await request(address.href));
  return visit === visits ? page : null;
}

/** @param {Document} page */
function showPage(page) {
  element("main").replaceWith(element("main", page));
  showMenu(page);
  document.body.classList.add("ready");
}

/** @param {Document} page */
function showChanges(page) {
  morph(element("main"), element("main", page));
  showMenu(page);
}

/**
 * The picker stays the same element, so that the arrow keys can walk through it.
 * @param {Document} page
 */
function showMenu(page) {
  morph(element("#menu"), element("#menu", page));
  const picker = document.querySelector("#project");
  const picked = new URL(location.href).searchParams.get("project") ?? "";
  if (picker instanceof HTMLSelectElement && !picker.matches(":focus")) picker.value = picked;
  updateTitle();
}

/**
 * @param {(page: Document) => void} show
 * @param {string} [from]
 */
async function load(show, from) {
  const visit = ++visits;
  try {
    const page = await fetchPage(from);
    if (page) show(page);
  } catch {
    toast(unreachable);
  }
  if (visit === visits) shown = visit;
}

/** @returns {string | undefined} */
const firstCall = () => document.querySelector(".calls [data-id]")?.getAttribute("data-id") ?? undefined;

/** Notes the reader's place in the browser's history, for Back. */
function notePlace() {
  if (shown === visits) history.replaceState({ place: place(), from: firstCall() }, "");
}

/** Shows the current address, at the place where the reader left it. */
function resume() {
  const left = history.state;
  return load((page) => {
    showPage(page);
    if (left) returnTo(left.place);
  }, left?.from);
}

/** @param {string} address */
function go(address) {
  notePlace();
  history[address === location.href ? "replaceState" : "pushState"](null, "", address);
  load((page) => {
    showPage(page);
    if (!document.querySelector("#project:focus")) element("main").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
}

/** New calls must not shift a list under somebody who has scrolled it, points at it or walks through it. */
const readsCalls = () => scrollY > 0 || document.querySelector(".calls:hover, .calls :focus, .card") !== null;

const refreshPage = coalesced(async () => {
  const selecting = document.getSelection()?.type === "Range" && !document.querySelector("input:focus, textarea:focus");
  if (document.hidden || selecting || shown !== visits || document.querySelector("#plan")) return;
  const reading = readsCalls();
  const page = await fetchPage(reading ? firstCall() : undefined);
  if (!page || (!reading && readsCalls() && firstCall())) return;
  const rules = () => [...document.querySelectorAll(".rule pre, main .alert")].map((part) => part.textContent).join();
  const before = rules();
  showChanges(page);
  const trial = document.querySelector("form.try");
  if (trial instanceof HTMLFormElement && rules() !== before) submit(trial);
}, 1000);

let submissions = 0;

/**
 * A filter goes into the address. All else is posted, and stays out of the browser's history.
 * @param {HTMLFormElement} form
 */
async function submit(form) {
  const fields = new URLSearchParams([...new FormData(form)].filter(([, value]) => value).map(([key, value]) => [key, String(value)]));
  if (form.method === "get") {
    history.replaceState(null, "", form.action + (fields.size ? `?${fields}` : ""));
    await load(showChanges);
    return;
  }
  if (form.inert) return;
  form.inert = !form.matches("[data-instant]");
  const submission = ++submissions;
  const into = form.dataset.into && element(form.dataset.into);
  try {
    const response = await request(form.action, { method: "POST", body: fields });
    if (!into || !response.ok) toast(response.status === 401 ? "The token has expired." : await response.text(), response.ok);
    else if (submission === submissions) into.replaceChildren(...(await parse(response)).body.childNodes);
  } catch {
    toast(unreachable);
  }
  form.inert = false;
  if (!into) refreshPage();
}

/** @param {string} state live, offline or locked */
function showConnection(state) {
  const label = element("#connection");
  if (state !== "live") showCards(); // Each time, since a late response may have brought a card back.
  if (label.dataset.state === state) return;
  label.dataset.state = state;
  label.textContent = state[0].toUpperCase() + state.slice(1);
  if (state === "locked") load(showPage);
}

document.addEventListener("click", (event) => {
  const control = event.target instanceof Element ? event.target.closest("a, main button") : null;
  if (control instanceof HTMLButtonElement && event.detail > 1) event.preventDefault(); // Another row may have moved up.
  if (!(control instanceof HTMLAnchorElement) || control.hash || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(control.href);
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target instanceof HTMLFormElement && event.target.matches("main form")) submit(event.target);
});

let typingTimer = 0;
document.addEventListener("input", ({ target }) => {
  const form = target instanceof Element ? target.closest("form") : null;
  if (target instanceof HTMLSelectElement && target.id === "project") {
    const address = new URL(location.href);
    for (const key of ["after", "page", "project"]) address.searchParams.delete(key);
    if (target.value) address.searchParams.set("project", target.value);
    history.replaceState(null, "", address); // Walking through the list leaves one entry in the history.
    go(address.href);
  } else if (form?.matches("[data-instant]")) {
    clearTimeout(typingTimer);
    typingTimer = window.setTimeout(() => form.isConnected && submit(form), 200);
  }
});

// A card can expire under a half-typed note. The rest of that note must not pick or answer the next card.
let typingUntil = 0;
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const field = document.querySelector("input:focus, select:focus, textarea:focus");
  if (field || event.timeStamp < typingUntil) {
    typingUntil = ["Enter", "Escape", "Tab"].includes(event.key) ? 0 : event.timeStamp + 2000;
    if (event.key === "Escape" && field instanceof HTMLElement) field.blur();
    return;
  }
  const key = event.key.toLowerCase();
  const control = document.querySelector(`:is(#menu, main) [data-key="${CSS.escape(key)}"]`);
  if (control instanceof HTMLAnchorElement) control.click();
  else if (control instanceof HTMLElement) control.focus();
  else if (!pressOnCard(key)) return;
  event.preventDefault();
});

// Files change without a call, and no event tells of that.
setInterval(() => document.querySelector("[data-polled], #newer") && refreshPage(), 2000);
setInterval(refreshPage, 30_000);
history.scrollRestoration = "manual";
addEventListener("popstate", resume);
addEventListener("scrollend", notePlace);
document.addEventListener("visibilitychange", refreshPage);

keepToken();
if (document.querySelector("[data-locked]")) await resume();
showConnection(document.querySelector("[data-locked]") ? "locked" : "live");
refreshCards();
listen((event) => {
  showConnection(event === "offline" || event === "locked" ? event : "live");
  if (event === "approvals") refreshCards();
  if (event === "audit") refreshPage();
});
