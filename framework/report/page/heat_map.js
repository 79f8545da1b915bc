// A cell for each node, in groups by a label. A few are named; many go from the fullest to the emptiest.

const MOST_GROUPS = 120;
const MOST_CELLS = 24000;
const MOST_PANELS = 4;
const MOST_NAMED = 96;
const RAMP = [[233, 242, 240], [150, 208, 200], [62, 158, 190], [36, 92, 166], [24, 36, 96]];

function heat(share) {
  const at = Math.min(1, share) * (RAMP.length - 1);
  const [low, high] = [RAMP[Math.floor(at)], RAMP[Math.ceil(at)]];
  return `rgb(${low.map((part, channel) => Math.round(part + (high[channel] - part) * (at % 1)))})`;
}

/** Ways to colour. `share` gives a node's heat in a panel, or NaN, and `sum` a few words on a group. */
function heatMetrics({ resources, panels }) {
  const ofResources = resources.map(({ name, allocatable, requested }) => ({
    name: `${name} requested`,
    top: "100%",
    share: (panel, node) => (allocatable[node] > 0 ? requested[panel][node] / allocatable[node] : NaN),
    sum(panel, nodes) {
      const whole = total(nodes.map((node) => allocatable[node]));
      return whole > 0 ? percent(total(nodes.map((node) => requested[panel][node])) / whole) : "";
    },
  }));
  const fullest = {
    name: "fullest resource",
    top: "100%",
    share: (panel, node) => largest(ofResources.map((metric) => metric.share(panel, node) || 0)),
    sum: (panel, nodes) => `mean ${percent(total(nodes.map((node) => fullest.share(panel, node))) / nodes.length)}`,
  };
  const most = Math.max(1, largest(panels.map((panel) => largest(panel.placed))));
  const placed = {
    name: "pods placed",
    top: figure(most),
    share: (panel, node) => panels[panel].placed[node] / most,
    text: (panel, node) => figure(panels[panel].placed[node]),
    sum: (panel, nodes) => `${figure(total(nodes.map((node) => panels[panel].placed[node])))} placed`,
  };
  return [fullest, ...ofResources, placed];
}

/** [name, nodes] for each value of the label. If there are too many, the rarest make one group. */
function nodeGroups(names, label) {
  const nodes = [...names.keys()];
  if (!label) return [["all nodes", nodes]];
  const nameOf = (value) => (value < 0 ? "without the label" : label.values[value] || '""');
  const groups = [...groupBy(nodes, (node) => label.nodes[node] ?? -1)].map(([value, some]) => [nameOf(value), some]);
  const rest = groups.sort((a, b) => b[1].length - a[1].length).splice(MOST_GROUPS);
  const { compare } = new Intl.Collator("en", { numeric: true });
  groups.sort((a, b) => compare(a[0], b[0]));
  return rest.length ? [...groups, [counted(rest.length, "other value"), rest.flatMap((group) => group[1])]] : groups;
}

/** Cloud names share a long start and end, as in ip-10-0-3-7.eu-west-1.compute.internal. This keeps what differs. */
function shortNames(names) {
  const FITS = 14;
  const words = names.map((name) => name.split(/(?=[-.])/));
  if (names.length < 2) return names;
  const most = Math.min(...words.map((each) => each.length)) - 1;
  const isShared = (at) => words.every((each) => each.at(at) === words[0].at(at));
  let [start, end] = [0, 0];
  const kept = (each) => each.slice(start, each.length - end).join("");
  const mustCut = () => start + end < most && words.some((each) => kept(each).length > FITS);
  while (mustCut() && isShared(-1 - end)) ++end;
  while (mustCut() && isShared(start)) ++start;
  return words.map((each) => (start ? "…" : "") + kept(each) + (end ? "…" : ""));
}

/** A click, a tap or Enter opens a node. The map is one stop for the Tab key, and the arrow keys move within it. */
function makeNavigable(element, onOpen) {
  const cells = [...element.querySelectorAll("[data-node]")];
  if (cells.length) cells[0].tabIndex = 0;
  element.addEventListener("click", ({ target }) => target.dataset.node && onOpen(Number(target.dataset.node)));
  element.addEventListener("keydown", (event) => {
    const at = cells.indexOf(event.target);
    const steps = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1 };
    const to = { ...steps, Home: 0, End: cells.length - 1 }[event.key];
    if (at < 0 || (to === undefined && event.key !== "Enter" && event.key !== " ")) return;
    event.preventDefault();
    if (to === undefined) return event.target.click();
    if (!cells[to]) return;
    event.target.removeAttribute("tabindex");
    cells[to].tabIndex = 0;
    cells[to].focus();
  });
}

function describeNode({ nodes, cordoned, resources, panels }, panel, node) {
  if (panels[panel].removed[node]) return [nodes[node], panels[panel].absence];
  const uses = resources
    .filter(({ allocatable }) => allocatable[node] > 0)
    .map(({ name, allocatable, requested }) =>
      `${name}: ${amount(name, requested[panel][node])} of ${amount(name, allocatable[node])}`);
  return [nodes[node], ...uses, `${counted(panels[panel].placed[node], "pod")} placed`, ...(cordoned[node] ? ["cordoned"] : [])];
}

function drawGroup(section, panel, [name, nodes], { metric, cell, step, named, names, crowded }) {
  const { removed } = section.panels[panel];
  const present = nodes.filter((node) => !removed[node]);
  const shares = new Map(present.map((node) => [node, metric.share(panel, node)]));
  const rank = (node) => (shares.get(node) >= 0 ? shares.get(node) : -1 - removed[node]);
  const order = named ? nodes : [...nodes].sort((a, b) => rank(b) - rank(a));
  const cells = order.filter((_, at) => at % step === 0).map((node) => {
    const share = rank(node);
    const title = named && html("small", {}, names[node]);
    const mark = section.cordoned[node] && !removed[node] ? "cordoned" : "";
    const attributes = { "data-node": node, role: "button", "aria-label": `${section.nodes[node]} ${mark}`.trim(), class: mark };
    if (share < 0) return html("i", { ...attributes, class: `${removed[node] ? "removed" : "none"} ${mark}` }, title);
    const style = `background-color: ${heat(share)}; color: ${share > 0.55 ? "#fff" : "#10161f"}`;
    const text = cell >= 36 && html("span", {}, metric.text?.(panel, node) ?? percent(share));
    return html("i", { ...attributes, style }, title, text);
  });
  const facts = [counted(nodes.length, "node"), present.length ? metric.sum(panel, present) : section.panels[panel].absence];
  const caption = html("span", { class: "faint" }, html("b", {}, name), ` ${facts.filter(Boolean).join(", ")}`);
  const area = named ? 0 : cells.length * cell * cell;
  const size = area > (crowded ? 30000 : 10000) ? "large" : crowded && !named ? "small" : "";
  return html("div", { class: `group ${size}` }, caption, html("div", { class: "cells" }, cells));
}

/** How full the nodes of a panel are, all together. */
function drawTotals({ nodes, resources, panels }, panel) {
  const present = [...nodes.keys()].filter((node) => !panels[panel].removed[node]);
  const gauges = resources.map(({ name, allocatable, requested }) => {
    const [part, whole] = [requested[panel], allocatable].map((amounts) => total(present.map((node) => amounts[node])));
    const title = `${amount(name, part)} of ${amount(name, whole)}`;
    return whole > 0 && html("span", { title }, `${name} `, html("b", {}, percent(part / whole)), bar(part / whole));
  });
  return html("div", { class: "totals faint" }, gauges);
}

function drawHeatMap(section, cluster) {
  const { nodes, labels, panels } = section;
  const metrics = heatMetrics(section);
  const sideBySide = panels.length <= MOST_PANELS;
  const count = nodes.length * (sideBySide ? panels.length : 1);
  const cell = Math.max(5, Math.min(40, Math.floor(Math.sqrt(420000 / count))));
  const named = count <= MOST_NAMED;
  const names = named ? shortNames(nodes) : nodes;
  const step = Math.ceil(count / MOST_CELLS);
  const byZone = labels.findIndex((label) => label.key === "topology.kubernetes.io/zone");
  const byFew = labels.findIndex((label) => label.values.length > 1 && label.values.length <= Math.min(12, nodes.length / 2));
  const chosen = { label: 1 + (byZone >= 0 ? byZone : byFew), metric: 0, panel: 0 };

  const legend = html("span", { class: "legend" });
  const style = `--cell: ${cell}px; --gap: ${cell < 12 ? 1 : cell < 36 ? 2 : 3}px`;
  const map = html("div", { class: named ? "panels named" : "panels", style });
  function draw() {
    const metric = metrics[chosen.metric];
    const groups = nodeGroups(nodes, labels[chosen.label - 1]);
    const drawPanel = (panel) => {
      const look = { metric, cell, step, named, names, crowded: groups.length > 12 };
      const body = groups.map((group) => drawGroup(section, panel, group, look));
      const title = panels[panel].name && html("h3", {}, panels[panel].name);
      const element = html("div", {}, title, drawTotals(section, panel), html("div", { class: "groups" }, body));
      addTip(element, ({ target }) => target.dataset.node && describeNode(section, panel, target.dataset.node));
      makeNavigable(element, (node) => cluster.showNode(node, panel));
      return element;
    };
    map.replaceChildren(...(sideBySide ? [...panels.keys()] : [chosen.panel]).map(drawPanel));
    const ramp = `background: linear-gradient(90deg, ${RAMP.map((colour) => `rgb(${colour})`)})`;
    legend.replaceChildren("0", ...swatch({ class: "ramp", style: ramp }, metric.top));
    if (map.querySelector(".none")) legend.append(...swatch({ class: "none" }, "has none"));
    if (map.querySelector(".cordoned")) legend.append(...swatch({ class: "cordoned" }, "cordoned"));
    const absences = new Set(panels.filter(({ removed }) => removed.includes(1)).map(({ absence }) => absence));
    if (map.querySelector(".removed")) legend.append(...swatch({ class: "removed" }, [...absences].join(" or ")));
  }
  const choice = (label, key, choices) =>
    menu(label, choices, chosen[key], (number) => {
      chosen[key] = number;
      draw();
    });

  draw();
  const controls = [
    !sideBySide && choice("Show", "panel", panels.map((panel) => panel.name)),
    choice("Group by", "label", ["nothing", ...labels.map((label) => label.key)]),
    choice("Colour by", "metric", metrics.map((metric) => metric.name)),
  ];
  const sampled = step > 1 && `One node in ${step} is drawn. The search finds all.`;
  return [html("div", { class: "controls" }, controls, legend), map, note(sampled)];
}
