
/** @type {Record<string, string>} */
const speakers = { system: 'System prompt', user: 'Prompt', assistant: 'Reply', person: 'From the person', tool: 'Result' };
const mostLinks = 500;

/** @param {string} title @param {string} status @param {string} path */
function heading(title, status, path) {
  const close = Object.assign(el('button', '', '✕'), { ariaLabel: 'Close', title: 'Close (Esc)', onclick: closeDetails });
  return el('header', '', el('h2', '', title), el('span', `badge ${status}`, mark(status), status), close, el('code', '', path));
}

/** @param {Record<string, Child>} all those that are empty are left out */
const facts = (all) => el('dl', 'facts', ...Object.entries(all).flatMap(([name, fact]) => (fact ? [el('dt', '', name), el('dd', '', fact)] : [])));

/** @param {string} [path] */
const stepLink = (path) => !!path && link('step', path, '', el('code', '', path));

/** @param {string} title @param {Step[]} list */
const stepLinks = (title, list) => !list.length ? [] : [
  el('h3', '', title),
  ...list.slice(0, mostLinks).map((step) =>
    link('step', step.path, 'link', mark(step.status), el('span', 'cut', text(step.item || step.title)), el('code', 'cut', step.path), el('span', 'took', outcomeOf(step)))),
  list.length > mostLinks && el('p', 'dim', `The timeline has ${digits.format(list.length - mostLinks)} more.`),
];

/** @param {string} words whose `code` is between backticks */
const withCode = (words) => words.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? el('code', '', part) : part));

/** @param {Usage} [usage] */
function spending(usage) {
  if (!usage) return '';
  return [
    usage.calls && `${count(usage.calls, 'call')}, ${count(usage.input_tokens, 'token')} in, ${digits.format(usage.output_tokens)} out`,
    usage.cached_calls && count(usage.cached_calls, 'cache hit'),
    usage.cost && usage.priced_calls === usage.calls && `$${usage.cost.toFixed(4)}`,
  ].filter(Boolean).join(' · ');
}

/** Long texts start folded, and are laid out only when they are opened. @param {Message} message */
function drawMessage(message) {
  const written = text(message.text);
  const summary = el('summary', '', el('b', '', message.tool ? text(message.tool) : speakers[message.role]), el('code', 'cut', written.slice(0, 200)));
  const result = message.result === undefined ? [] : [el('p', 'dim', 'Result'), el('pre', '', text(message.result))];
  const open = message.role !== 'system' && message.role !== 'call' && written.length < 1500;
  return Object.assign(el('details', `message from-${message.role}`, summary, el('pre', '', written), ...result), { open });
}

/** @param {Step} step @returns {Child[]} */
function attemptsOf(step) {
  const attempts = step.attempts ?? [];
  return attempts.flatMap((attempt, i) => {
    const error = attempt.error && (i < attempts.length - 1 || attempt.error !== step.error) ? el('p', 'notice failed', text(attempt.error)) : undefined;
    if (!attempt.messages && !error) return [];
    return [
      el('h3', '', attempts.length > 1 ? `Attempt ${i + 1} of ${attempts.length}` : 'Conversation'),
      facts({ Agent: text(attempt.agent), Model: text(attempt.model), Tools: text(attempt.tools) }),
      ...(attempt.messages ?? []).map(drawMessage), error,
    ];
  });
}

/** @param {Step} step @returns {Child[]} */
function stepDetails(step) {
  const parts = breakdown(phasesOf(step));
  return [
    heading(text(step.title), step.status, step.path),
    !!step.error && el('p', 'notice failed', text(step.error)),
    !!step.remarks && el('p', `notice ${['blocked', 'rejected'].includes(step.status) ? step.status : 'skipped'}`, ...withCode(text(step.remarks))),
    facts({
      Item: text(step.item),
      Time: !wasIdle(step) && `${duration(timeOf(step))}${parts.includes(',') ? `: ${parts}` : ''}`,
      Started: !wasIdle(step) && `at ${duration(step.start)}${isCritical(step) ? ', on the critical path' : ''}`,
      Usage: spending(step.usage), 'Failed in': stepLink(step.cause), 'Waited for': stepLink(step.after), 'Part of': stepLink(step.parent),
    }),
    ...(step.blocks ?? []).flatMap((block) => [
      el('h3', '', block.label),
      // markdown.go wrote this HTML, and escaped all that the model gave it.
      block.html ? Object.assign(el('div', 'prose'), { innerHTML: text(block.text) }) : el('pre', '', text(block.text)),
    ]),
    ...attemptsOf(step),
    ...stepLinks(step.kind === 'prompt' && !step.loop ? 'Delegates' : 'Steps', byParent.get(step.path) ?? []),
  ];
}

/** @param {PlanNode} node @returns {Child[]} */
function nodeDetails(node) {
  /** @param {string} [source] */
  const code = (source) => !!source && el('code', '', source);
  return [
    heading(node.title, statusOf(node), node.path),
    facts({ Kind: kinds[node.kind] ?? node.kind, Does: code(node.does), For: code(node.for), When: code(node.when), Until: code(node.until) }),
    ...stepLinks(count(runsOf(node).length, 'run'), runsOf(node)),
  ];
}
