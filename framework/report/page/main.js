// The data is the page's title, and then its sections: see report/page.cpp.

const DRAW = { table: drawTable, pending: drawPending, tree: drawTree, heat_map: drawHeatMap, curves: drawCurves };
const [{ command, summary }, ...sections] = JSON.parse(document.getElementById("data").textContent);
const ofType = (type) => sections.filter((section) => section.type === type);
const [{ inputs, profiles, warnings }] = ofType("context");
const cluster = describeCluster(ofType("heat_map")[0], ofType("pending"));

/** A few warnings are shown at once, if the screen has room for them and the answer too. */
function drawWarnings() {
  const isOpen = warnings.length <= 3 && innerWidth > 640;
  const list = html("ul", {}, warnings.map((warning) => html("li", {}, warning)));
  const title = html("summary", {}, counted(warnings.length, "warning"));
  return html("details", { class: "warnings", ...(isOpen && { open: "" }) }, title, list);
}

document.title = `hoist ${command}`;
document.querySelector("main").replaceChildren(
  html("header", {},
    html("h1", {}, document.title),
    html("p", { id: "answer" }, summary),
    note(`Input: ${inputs.join(" ")}. Profile: ${profiles.join(", ")}.`),
    warnings.length > 0 && drawWarnings(),
    cluster.drawSearch()),
  ...sections.filter((section) => DRAW[section.type]).map((section) =>
    html("section", { class: section.type }, html("h2", {}, section.heading), DRAW[section.type](section, cluster))),
);
