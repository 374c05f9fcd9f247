
const rowHeight = 24;
const rowsInBlock = 100;
const whole = Math.max(run.elapsed, 1);

/** @type {Record<string, (step: Step) => boolean>} */
const views = {
  Tasks: (step) => !!step.spans || wentWrong(step),
  'All steps': () => true,
  'Critical path': isCritical,
  Problems: (step) => wentWrong(step) || step.status === 'blocked' || (step.attempts ?? []).some((attempt) => attempt.error),
};

/** @param {HTMLElement} element @param {number} start @param {number} [end] */
function place(element, start, end) {
  element.style.left = `${(100 * start) / whole}%`;
  if (end !== undefined) element.style.width = `${(100 * (end - start)) / whole}%`;
  return element;
}

/** @param {Span} span @returns {[number, number]} */
const extentOf = ({ phases }) => [phases[0].start, phases[phases.length - 1].end];

/** Leaves out the moment after the last answer, which is seldom a tool. @param {Span} span */
const notable = ({ phases }) => phases.filter((phase, i) => i < phases.length - 1 || phase.activity !== 'tools' || phase.end - phase.start > Math.max(50, whole / 200));
/** @param {Step} step */
const notableOf = (step) => (step.spans ?? []).flatMap(notable);

/** @param {...Child} children */
const track = (...children) =>
  el('span', 'track', ...(run.pauses ?? []).map(({ at, length }) => Object.assign(place(el('i', 'resume'), at), { title: `Resumed after ${duration(length)}` })), ...children);

/** @param {Step} step */
function barsOf(step) {
  if (!step.spans) return [byParent.has(step.path) && !wasIdle(step) ? place(el('i', 'extent'), step.start, step.end) : place(el('i', 'moment'), step.end)];
  return step.spans.flatMap((span) => {
    const bars = notable(span)
      .sort((a, b) => Number(a.activity === 'tools') - Number(b.activity === 'tools'))
      .map((phase) => place(el('i', phase.activity), phase.start, phase.end));
    return span.critical ? [...bars, place(el('i', 'path'), ...extentOf(span))] : bars;
  });
}

/** @param {Step} step */
function drawRow(step) {
  let depth = 0;
  for (let above = parentOf(step); above; above = parentOf(above)) depth += Number(shown.has(above));
  const ordinal = step.path.match(/(\[\d+\]|#\d+)$/)?.[0];
  const label = el('span', 'label', mark(step.status), el('span', step.spans ? 'cut' : 'cut dim', text(step.title)), ordinal && el('code', '', ordinal),
    /\D/.test(text(step.item)) && el('span', 'cut item', text(step.item)));
  label.style.setProperty('--depth', String(depth));
  const row = link('step', step.path, isCritical(step) ? 'row on-path' : 'row', label,
    track(...barsOf(step), wentWrong(step) && !step.cause && place(el('i', 'broke'), step.end)), el('span', 'took', outcomeOf(step)));
  row.title = [step.path, text(step.item), breakdown(phasesOf(step))].filter(Boolean).join('\n');
  return row;
}

/** The texts that a filter looks through. @param {Step} step */
const textsOf = (step) => [
  step.title, step.item, step.error, step.remarks, ...(step.blocks ?? []).map((block) => block.text),
  ...(step.attempts ?? []).flatMap((a) => [a.agent, a.error, ...(a.messages ?? []).flatMap((m) => [m.text, m.tool, m.result])]),
];

/** @type {Step[]} */
let listed = [];
/** The same steps. @type {Set<Step>} */
const shown = new Set();

/** Rows are built a block at a time, as the block comes near the window. @param {Element} block */
function fill(block) {
  const first = [...byID('rows').children].indexOf(block) * rowsInBlock;
  if (!block.firstChild) block.append(...listed.slice(first, first + rowsInBlock).map(drawRow));
  return block;
}
const nearness = new IntersectionObserver((entries) => entries.forEach((entry) => entry.isIntersecting && entry.target.isConnected && fill(entry.target)), { rootMargin: '1500px' });

/** Lists the steps of a view that hold the words, each under those around it. @param {string} view @param {string} words */
function listSteps(view, words) {
  const sought = words.trim().toLowerCase();
  const holds = run.texts.map((each) => !sought || each.toLowerCase().includes(sought));
  const found = steps.filter((step) => views[view](step) &&
    (!sought || step.status === sought || step.path.toLowerCase().includes(sought) || textsOf(step).some((number) => holds[number ?? 0])));
  shown.clear();
  for (const step of found) {
    for (let each = /** @type {Step | undefined} */ (step); each && !shown.has(each); each = parentOf(each)) {
      // A loop of groups adds nothing to the rows of its items.
      if (each === step || !each.loop || !['group', 'skill'].includes(each.kind)) shown.add(each);
    }
  }
  listed = steps.filter((step) => shown.has(step));

  nearness.disconnect();
  byID('count').textContent = count(found.length, 'step');
  byID('rows').replaceChildren(listed.length ? '' : el('p', 'dim', 'No step fits.'));
  for (let first = 0; first < listed.length; first += rowsInBlock) {
    const block = byID('rows').appendChild(el('div', ''));
    block.style.height = `${Math.min(rowsInBlock, listed.length - first) * rowHeight}px`;
    if (first < 2 * rowsInBlock) fill(block);
    else nearness.observe(block);
  }
}

/** @param {number} index in the list */
const rowAt = (index) => /** @type {HTMLElement} */ (fill(byID('rows').children[Math.floor(index / rowsInBlock)]).children[index % rowsInBlock]);

function drawAxis() {
  const wanted = Math.max(2, (byID('timeline').clientWidth * 0.6) / 90);
  const round = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 15e3, 3e4, 6e4, 12e4, 3e5, 6e5, 9e5, 18e5, 36e5];
  const tick = round.find((ms) => whole / ms <= wanted) ?? Math.ceil(whole / wanted / 36e5) * 36e5;
  const ticks = Array.from({ length: Math.ceil((whole * 0.97) / tick) }, (_, i) => place(el('span', '', i ? duration(i * tick).replace(/\.0|(?<=[mh])0[sm]$/, '') : '0'), i * tick));
  byID('axis').replaceChildren(el('span', ''), track(...ticks));
  byID('rows').style.setProperty('--tick', `${(100 * tick) / whole}%`);
}

/** The phases in which a task did its own work, and did not wait for its turn, a person or a delegate. @param {Step} step */
const workOf = (step) => notableOf(step).filter(({ activity }) => activity === 'model' || activity === 'work' || (activity === 'tools' && !byParent.has(step.path)));

/** How many tasks worked at once, on average, in each of many slices of the run. @param {Phase[]} work */
function loadOf(work) {
  const slices = new Array(400).fill(0), width = whole / slices.length;
  for (const { start, end } of work) {
    for (let i = Math.floor(start / width); i < slices.length && i * width < end; i++) slices[i] += (Math.min(end, (i + 1) * width) - Math.max(start, i * width)) / width;
  }
  return slices;
}

function drawOverview() {
  const work = steps.flatMap(workOf);
  if (!work.length) return;
  const load = loadOf(work), peak = Math.max(...load, 1);
  const chart = drawing(`M0 ${peak}${load.map((tasks, i) => `V${peak - tasks}H${i + 1}`).join('')}V${peak}`);
  chart.setAttribute('viewBox', `0 0 ${load.length} ${peak}`);
  chart.setAttribute('preserveAspectRatio', 'none');

  const path = steps.filter((step) => !step.path.includes('/')).flatMap((step) => (step.spans ?? []).filter((span) => span.critical).map((span) => ({ step, span })));
  const links = path.map(({ step, span }) => Object.assign(place(link('step', step.path, 'path'), ...extentOf(span)), { title: step.path, tabIndex: -1 }));
  const onPath = path.flatMap(({ span }) => span.phases);
  byID('overview').append(
    el('div', 'row load', el('span', 'label', 'Working at once'), track(chart), el('span', 'took', `max ${Math.round(peak)}`)),
    el('div', 'row', el('span', 'label', 'Critical path'), track(...links), el('span', 'took', duration(lengthOf(onPath)))));

  const queued = lengthOf(steps.flatMap(phasesOf).filter((phase) => phase.activity === 'queued'));
  const away = (run.pauses ?? []).reduce((sum, { length }) => sum + length, 0);
  byID('summary').append(
    el('b', '', `${duration(lengthOf(work))} of work in ${duration(run.elapsed)}`),
    queued > whole / 20 ? `, and ${duration(queued)} queued. ` : '. ',
    el('span', 'dim', `The critical path has ${count(new Set(path.map(({ step }) => step)).size, 'task')}: ${breakdown(onPath, whole / 100) || 'no time'}.`,
      run.pauses && ` A dashed line is a resume; ${duration(away)} of pause is left out.`));

  const used = new Set(steps.flatMap(notableOf).map((phase) => phase.activity));
  const legend = [...Object.entries(activities).filter(([activity]) => used.has(activity)), ['path', 'critical path']];
  byID('legend').append(...legend.map(([classes, name]) => el('span', '', el('i', classes), name)));
}
