// The search for nodes and pods, and the dialog that shows one of them.

/** Looks up the nodes and pods of the heat map's section, and knows the message of each pending pod. */
function describeCluster(map, pendingSections) {
  const { nodes, cordoned, labels, resources, panels, pods } = map;
  const nodeNumbers = new Map(nodes.map((name, number) => [name, number]));
  const podNumbers = new Map(pods.names.map((name, number) => [name, number]));
  const messages = groupBy(
    pendingSections.flatMap(({ heading, groups }) =>
      groups.flatMap(({ message, pods: names }) => names.map((name) => ({ name, heading, message })))),
    (entry) => entry.name);
  const askTexts = pods.requests.map((amounts) =>
    amounts.filter(([name]) => name !== "pods").map(([name, units]) => `${amount(name, units)} ${name}`).join(", ") || "nothing");

  // See write_pods_on_nodes in report/page.cpp.
  const placeOf = (panel, pod) => pods.places[panel][pod] ?? -1;
  const nodeOf = (panel, pod) => (placeOf(panel, pod) >> 1) - 1;
  const wasPlaced = (panel, pod) => placeOf(panel, pod) % 2 === 1;

  const dialog = html("dialog", { "aria-label": "Details" });
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  document.body.append(dialog);
  function open(title, ...content) {
    const close = button("Close", () => dialog.close());
    dialog.replaceChildren(html("div", {}, html("header", {}, html("h2", {}, title), close), ...content));
    document.getElementById("tip").hidden = true;
    if (!dialog.open) dialog.showModal();
    close.focus();
  }

  const link = (name, isKnown, show) => (isKnown ? button(name, show, { class: "link" }) : name);
  const nodeLink = (name) => link(name, nodeNumbers.has(name), () => showNode(nodeNumbers.get(name)));
  const podLink = (name) => link(name, podNumbers.has(name) || messages.has(name), () => showPod(name));
  const asksOf = (name) => askTexts[pods.asks[podNumbers.get(name)]];

  function drawNodeIn(panel, node) {
    const uses = resources.filter(({ allocatable }) => allocatable[node] > 0).map(({ name, allocatable, requested }) => {
      const [part, whole] = [requested[panel][node], allocatable[node]];
      return [name, `${amount(name, part)} of ${amount(name, whole)}, ${amount(name, Math.max(0, whole - part))} free`];
    });
    const here = [...pods.names.keys()].filter((pod) => nodeOf(panel, pod) === node);
    const remark = (pod) => (wasPlaced(panel, pod) ? " (placed in this run)" : "");
    const rows = here.map((pod) => [podLink(pods.names[pod]), askTexts[pods.asks[pod]] + remark(pod)]);
    const body = html("tbody", {}, rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))));
    return [
      panels[panel].name && html("h3", {}, panels[panel].name),
      panels[panel].removed[node]
        ? html("p", { class: "alarm" }, `This node is ${panels[panel].absence}.`)
        : grid([{ heading: "RESOURCE" }, { heading: "REQUESTED" }], uses),
      html("h3", {}, counted(here.length, "pod")),
      html("table", { class: "pods" }, body),
    ];
  }

  function showNode(node, panel) {
    const own = labels.filter((label) => label.nodes[node] >= 0)
      .map((label) => `${label.key}=${label.values[label.nodes[node]]}`);
    const shown = panel === undefined ? [...panels.keys()] : [panel];
    open(nodes[node], cordoned[node] > 0 && html("p", { class: "alarm" }, "Cordoned."),
      shown.flatMap((each) => drawNodeIn(each, node)), note(own.join(", ")));
  }

  function whereabouts(panel, pod) {
    if (placeOf(panel, pod) < 0) return ["not in the cluster"];
    if (nodeOf(panel, pod) < 0) return ["on no node"];
    return [wasPlaced(panel, pod) ? "placed on " : "on ", nodeLink(nodes[nodeOf(panel, pod)])];
  }

  function showPod(name) {
    const pod = podNumbers.get(name);
    const places = pod === undefined ? [] : panels.map((panel, at) =>
      html("p", {}, panel.name ? `Under ${panel.name}: ` : "It is ", whereabouts(at, pod)));
    const reasons = (messages.get(name) ?? []).flatMap(({ heading, message }) =>
      [html("h3", {}, heading), html("p", {}, message)]);
    open(name, pod !== undefined && html("p", {}, `Asks for ${asksOf(name)}.`), places, reasons);
  }

  function drawSearch() {
    const podNames = [...new Set([...pods.names, ...messages.keys()])];
    const prompt = "Find a pod or node";
    const box = html("input", { type: "search", id: "search", placeholder: prompt, "aria-label": prompt });
    const found = html("div", { id: "found", "aria-live": "polite" });
    const drawMatch = ([isNode, name]) => {
      if (isNode) return html("li", {}, nodeLink(name), html("span", { class: "faint" }, " node"));
      const pod = podNumbers.get(name);
      const state = messages.has(name) ? ["pending"] : whereabouts(0, pod);
      return html("li", {}, podLink(name), html("span", { class: "faint" }, " pod", panels.length === 1 && [", ", ...state]));
    };
    box.addEventListener("input", () => {
      const wanted = box.value.trim().toLowerCase();
      if (!wanted) return found.replaceChildren();
      const matching = (names, isNode) =>
        names.filter((name) => name.toLowerCase().includes(wanted)).map((name) => [isNode, name]);
      const matches = [...matching(nodes, true), ...matching(podNames, false)];
      const isExact = ([, name]) => name.toLowerCase() === wanted || name.toLowerCase().endsWith(`/${wanted}`);
      matches.sort((a, b) => isExact(b) - isExact(a));
      const list = html("ul");
      const more = expanding(list, matches, 10, drawMatch);
      found.replaceChildren(matches.length ? list : note("No pod or node has that in its name."), more);
    });
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      found.querySelector(".link")?.click();
    });
    const limit = pods.cut_short && `Only the first ${figure(pods.names.length)} pods are in this page.`;
    return html("div", { role: "search" }, box, found, note(limit));
  }

  return { nodeLink, podLink, asksOf, showNode, drawSearch };
}
