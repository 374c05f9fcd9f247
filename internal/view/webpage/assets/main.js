
const filter = /** @type {HTMLInputElement} */ (byID('filter'));
const details = byID('details');
let view = steps.some(views.Tasks) ? 'Tasks' : 'All steps';
/** Where the focus goes back to when the details close. @type {HTMLElement | undefined} */
let returnTo;

function relist() {
  for (const button of byID('views').children) button.ariaPressed = String(button.textContent === view);
  listSteps(view, filter.value);
}

/** The address says what is open: #step=PATH or #node=PATH. */
function follow() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const step = byPath.get(asked.get('step') ?? ''), node = planNodes.get(asked.get('node') ?? '');
  details.replaceChildren(...(step ? stepDetails(step) : node ? nodeDetails(node) : []).filter((child) => child !== false && child !== undefined));
  details.hidden = !step && !node;
  details.scrollTop = 0;
  // The timeline makes room for the details. Those of the graph lie over the rest, so that it stays where it is.
  const fromGraph = !!returnTo?.closest('#graph');
  document.body.classList.toggle('aside', !details.hidden && !fromGraph);
  for (const anchor of byID('page').querySelectorAll('a[href^="#"]')) markIfOpen(anchor);
  if (step && listed.includes(step) && !fromGraph) rowAt(listed.indexOf(step)).scrollIntoView({ block: 'nearest' });
}

function closeDetails() {
  history.pushState(null, '', location.pathname + location.search);
  follow();
  returnTo?.focus();
}

/** Moves through the timeline's rows. Open details follow. @param {number} by */
function move(by) {
  const current = document.activeElement?.closest('#rows a') ?? byID('rows').querySelector('[aria-current]');
  const path = new URLSearchParams(current?.getAttribute('href')?.slice(1)).get('step');
  const index = Math.max(0, Math.min(listed.length - 1, listed.findIndex((step) => step.path === path) + by));
  returnTo = rowAt(index);
  returnTo.focus();
  if (!details.hidden) location.replace(returnTo.getAttribute('href') ?? '');
}

byID('page').addEventListener('click', ({ target, detail: clicks }) => {
  const anchor = /** @type {Element} */ (target).closest('a[href^="#"]');
  if (!(anchor instanceof HTMLElement)) return;
  returnTo = anchor;
  if (clicks === 0) setTimeout(() => { follow(); details.focus(); }); // by the keyboard
});

addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target === filter;
  const inRows = typing || /** @type {Element} */ (event.target).closest('#rows');
  const by = { ...(inRows && { ArrowDown: 1, ArrowUp: -1 }), ...(!typing && { j: 1, k: -1 }) }[event.key];
  if (event.key === 'Escape' && !details.hidden) closeDetails();
  else if (event.key === '/' && !typing) filter.focus();
  else if (by && listed.length) move(by);
  else return;
  event.preventDefault();
});

byID('views').append(...Object.keys(views).map((name) => Object.assign(el('button', '', name), { onclick: () => { view = name; relist(); } })));
filter.addEventListener('input', relist);
addEventListener('hashchange', follow);
drawGraph();
drawOverview();
relist();
follow();
new ResizeObserver(drawAxis).observe(byID('timeline'));
