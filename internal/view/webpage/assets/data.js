/**
 * The run, as data.go writes it. A TextNumber is a place in `texts`.
 * @typedef {number} TextNumber
 * @typedef {{activity: string, start: number, end: number}} Phase
 * @typedef {{critical?: boolean, phases: Phase[]}} Span
 * @typedef {{role: string, text: TextNumber, tool?: TextNumber, result?: TextNumber}} Message
 * @typedef {{agent?: TextNumber, model?: TextNumber, tools?: TextNumber, error?: TextNumber, messages?: Message[]}} Attempt
 * @typedef {{calls: number, cached_calls: number, input_tokens: number, output_tokens: number, cost?: number, priced_calls?: number}} Usage
 * @typedef {{path: string, title: TextNumber, item?: TextNumber, kind: string, parent?: string, node: string, loop?: boolean, status: string,
 *   start: number, end: number, spans?: Span[], usage?: Usage, after?: string, cause?: string, held?: boolean,
 *   remarks?: TextNumber, error?: TextNumber, blocks?: {label: string, text: TextNumber, html?: boolean}[], attempts?: Attempt[]}} Step
 * @typedef {{path: string, title: string, kind: string, does?: string, for?: string, when?: string, until?: string,
 *   writes?: boolean, isolation?: string, row: number, lane: number, after?: number[], steps?: PlanNode[]}} PlanNode
 * @typedef {Node | string | false | undefined} Child
 */

/** @param {string} id */
const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{elapsed: number, pauses?: {at: number, length: number}[], graph?: PlanNode[], steps?: Step[], texts: string[]}} */
const run = JSON.parse(byID('data').textContent ?? '');
const steps = run.steps ?? [];
const byPath = new Map(steps.map((step) => [step.path, step]));
const byParent = Map.groupBy(steps, (step) => step.parent);
const byNode = Map.groupBy(steps, (step) => step.node);

/** @param {TextNumber} [number] */
const text = (number = 0) => run.texts[number];
/** @param {Step} step */
const parentOf = (step) => byPath.get(step.parent ?? '');
/** @param {Step} step */
const phasesOf = (step) => (step.spans ?? []).flatMap((span) => span.phases);
/** @param {Step} step */
const isCritical = (step) => (step.spans ?? []).some((span) => span.critical);
/** @param {Phase[]} phases */
const lengthOf = (phases) => phases.reduce((sum, phase) => sum + phase.end - phase.start, 0);
/** @param {Step} step */
const timeOf = (step) => (step.spans ? lengthOf(phasesOf(step)) : step.end - step.start);
/** It failed, or is a `fail` step that fired. @param {Step} step */
const wentWrong = (step) => step.status === 'failed' || step.status === 'rejected';
/** @param {Step} step */
const wasIdle = (step) => step.status === 'skipped' || (step.status === 'blocked' && timeOf(step) === 0);
/** @param {Step} step */
const outcomeOf = (step) => (wasIdle(step) || step.status === 'rejected' ? step.status : duration(timeOf(step)));

// Go writes times in nanoseconds. From here on they are milliseconds.
run.elapsed /= 1e6;
for (const pause of run.pauses ?? []) [pause.at, pause.length] = [pause.at / 1e6, pause.length / 1e6];
for (const timed of [...steps, ...steps.flatMap(phasesOf)]) [timed.start, timed.end] = [timed.start / 1e6, timed.end / 1e6];

const digits = new Intl.NumberFormat('en');
/** @param {number} n @param {string} noun */
const count = (n, noun) => `${digits.format(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @param {number} ms */
function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (seconds < 60) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h${Math.floor((seconds % 3600) / 60)}m`;
}

/** @type {Record<string, string>} */
const activities = { queued: 'queued', model: 'model', tools: 'tools', work: 'command or action', person: 'person' };

/** Says where the time went, the most first. @param {Phase[]} phases @param {number} least worth a mention */
function breakdown(phases, least = 0.5) {
  return [...Map.groupBy(phases, (phase) => phase.activity)]
    .map(([activity, its]) => ({ activity, ms: lengthOf(its) }))
    .filter(({ ms }) => ms >= least)
    .sort((a, b) => b.ms - a.ms)
    .map(({ activity, ms }) => `${activities[activity]} ${duration(ms)}`)
    .join(', ');
}

/** Makes an element. A string becomes text, never markup. @param {string} tag @param {string} classes @param {...Child} children */
function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** Makes a link that opens the details of a step or a node. @param {'step' | 'node'} kind @param {string} path @param {string} classes @param {...Child} children */
function link(kind, path, classes, ...children) {
  const anchor = el('a', classes, ...children);
  anchor.setAttribute('href', `#${kind}=${encodeURIComponent(path)}`);
  markIfOpen(anchor);
  return anchor;
}

/** A typed address may spell a path with or without escapes. @param {Element} anchor */
function markIfOpen(anchor) {
  const [its, open] = [anchor.getAttribute('href') ?? '', location.hash].map((hash) => String(new URLSearchParams(hash.slice(1))));
  anchor.ariaCurrent = its === open ? 'true' : null;
}

/** @param {string} status */
const mark = (status) => Object.assign(el('i', `mark ${status}`), { role: 'img', ariaLabel: status });

/** @param {string} outline an SVG path */
function drawing(outline) {
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  svg.appendChild(document.createElementNS(svg.namespaceURI, 'path')).setAttribute('d', outline);
  svg.ariaHidden = 'true';
  return svg;
}
