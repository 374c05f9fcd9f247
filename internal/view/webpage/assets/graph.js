
/** @type {Map<string, PlanNode>} */
const planNodes = new Map();

/** @type {Record<string, string>} */
const kinds = { prompt: 'agent', run: 'command', uses: 'action', ask: 'question' };

/** The runs of a node, without their items and rounds. @param {PlanNode} node */
const runsOf = (node) => (byNode.get(node.path) ?? []).filter((step) => parentOf(step)?.node !== node.path);

/** A node's status is the one of its runs that most needs a look. @param {PlanNode} node */
function statusOf(node) {
  const statuses = new Set((byNode.get(node.path) ?? []).map((step) => step.status));
  return ['failed', 'rejected', 'running', 'blocked', 'ok', 'skipped'].find((status) => statuses.has(status)) ?? 'unreached';
}

/** @param {PlanNode} node */
function drawNode(node) {
  planNodes.set(node.path, node);
  const all = byNode.get(node.path) ?? [];
  const runs = runsOf(node);
  const gated = all.filter((step) => step.held !== undefined);
  const held = gated.filter((step) => step.held).length;
  const failed = all.filter((step) => step.status === 'failed' && !step.loop).length;
  const started = runs.filter((step) => !wasIdle(step));
  const status = statusOf(node);

  /** @param {string} word @param {string | undefined} source @param {string} outcome */
  const line = (word, source, outcome) =>
    !!source && Object.assign(el('div', '', word, el('code', 'cut', source), el('small', '', outcome)), { title: `${word} ${source}` });
  /** @param {string} end */
  const ending = (end) => all.filter((step) => step.path.slice(step.parent?.length).startsWith(end)).length;
  const tally = started.length > 1 ? `×${digits.format(started.length)}` : started.length && timeOf(started[0]) >= 0.5 ? duration(timeOf(started[0])) : '';
  const head = link(runs.length === 1 ? 'step' : 'node', runs.length === 1 ? runs[0].path : node.path, '',
    el('div', '', mark(status), el('b', '', node.title), el('small', '', failed && all.length > 1 ? `${digits.format(failed)} failed` : tally)),
    line(kinds[node.kind] ?? node.kind, node.does, node.writes ? 'writes' : ''),
    line('in', node.isolation && (node.for ? 'a worktree each' : 'a worktree'), ''),
    line('for', node.for, started.length ? count(ending('['), 'item') : ''),
    line('when', node.when, gated.length > 1 ? `${digits.format(held)} of ${digits.format(gated.length)}` : gated.length ? String(held > 0) : ''),
    line('until', node.until, started.length ? count(ending('#'), 'round') : ''));
  const box = el('div', `node ${status}`, head, node.steps && drawGroup(node.steps));
  box.classList.toggle('idle', !started.length && !failed);
  box.classList.toggle('group', !!node.steps);
  box.classList.toggle('fanned', !!node.for);
  box.style.gridArea = `${node.row + 1} / ${node.lane + 1}`;
  return box;
}

/** @type {{grid: HTMLElement, nodes: PlanNode[]}[]} */
const groups = [];

/** @param {PlanNode[]} nodes */
function drawGroup(nodes) {
  const grid = el('div', 'grid', ...nodes.map(drawNode));
  groups.push({ grid, nodes });
  return grid;
}

/** An arrow runs down its own lane, and turns in the gap above its target. @param {{grid: HTMLElement, nodes: PlanNode[]}} group */
function arrowsOf({ grid, nodes }) {
  const boxes = /** @type {HTMLElement[]} */ ([...grid.children]);
  /** @param {HTMLElement} box */
  const middle = (box) => box.offsetLeft + box.offsetWidth / 2;
  return nodes.flatMap((node, i) => (node.after ?? []).map((above) => {
    const from = middle(boxes[above]), to = middle(boxes[i]), top = boxes[i].offsetTop - 1;
    const bend = Math.sign(Math.round(to - from)) * 4;
    return `M${from} ${boxes[above].offsetTop + boxes[above].offsetHeight}V${top - 14}` +
      (bend ? `q0 4 ${bend} 4H${to - bend}q${bend} 0 ${bend} 4` : '') + `V${top}m-3 -4l3 4l3 -4`;
  })).join('');
}

function drawGraph() {
  const graph = byID('nodes').appendChild(drawGroup(run.graph ?? []));
  const arrows = groups.map(arrowsOf); // all are measured before any is added, so the page is laid out once
  document.querySelector('main')?.classList.toggle('slender', graph.offsetWidth < 400);
  groups.forEach(({ grid }, i) => grid.prepend(drawing(arrows[i])));
}
