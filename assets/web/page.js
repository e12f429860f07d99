// Conveniences only: every page works without them.

const REFRESH_MS = 2000;

/** @param {number} direction */
function moveThroughRows(direction) {
  const rows = [...document.querySelectorAll('main tbody tr:has(a), .steps summary')].filter((row) =>
    row.checkVisibility(),
  );
  const row = rows[rows.findIndex((other) => other.contains(document.activeElement)) + direction];
  const target = row?.matches('summary') ? row : row?.querySelector('a');
  if (target instanceof HTMLElement) target.focus();
}

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => moveThroughRows(1),
  k: () => moveThroughRows(-1),
  '/': () => document.getElementById('find')?.focus(),
};

addEventListener('keydown', (event) => {
  const isTyping = event.target instanceof Element && event.target.matches('input, select');
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]?.();
});

// Arrow keys change a closed select one option at a time, so only a choice made with the pointer applies at once.
let isPointing = false;
for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => (isPointing = type === 'pointerdown'));
addEventListener('change', ({ target }) => {
  if (isPointing && target instanceof HTMLSelectElement) target.form?.requestSubmit();
});

addEventListener('formdata', ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === '') formData.delete(name);
});

function openLinkedStep() {
  const step = document.getElementById(location.hash.slice(1))?.querySelector('details');
  for (let details = step; details; details = details.parentElement?.closest('details')) details.open = true;
  step?.querySelector('summary')?.focus();
}
addEventListener('hashchange', openLinkedStep);
openLinkedStep();

const chosenSpan = document.querySelector('#tree tr[aria-current]');
if (chosenSpan instanceof HTMLElement) chosenSpan.closest('.scroll')?.scrollTo(0, chosenSpan.offsetTop - 200);

/** @param {HTMLElement} live */
async function refresh(live) {
  const response = await fetch(new URL(location.pathname, location.origin)).catch(() => undefined);
  const page = new DOMParser().parseFromString(response?.ok ? await response.text() : '', 'text/html');
  const fresh = page.getElementById('live');
  document.getElementById('offline')?.toggleAttribute('hidden', Boolean(response?.ok));
  if (fresh && !live.contains(document.activeElement)) live.replaceChildren(...fresh.childNodes);
  if (response?.ok && !fresh) location.reload();
}

/** @param {HTMLElement} live */
function keepFresh(live) {
  setTimeout(async () => {
    if (!document.hidden) await refresh(live);
    keepFresh(live);
  }, REFRESH_MS);
}

const live = document.getElementById('live');
if (live) keepFresh(live);
