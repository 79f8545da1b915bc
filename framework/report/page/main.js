// The data is the page's title, and then its sections: see report/page.cpp.

const DRAW = { table: drawTable, pending: drawPending, tree: drawTree, heat_map: drawHeatMap, curves: drawCurves };
const [{ command, summary }, ...sections] = JSON.parse(document.getElementById("data").textContent);

document.title = `hoist ${command}`;
document.querySelector("main").replaceChildren(
  html("header", {}, html("h1", {}, document.title), html("p", {}, summary)),
  ...sections.map((section) =>
    html("section", { class: section.type }, html("h2", {}, section.heading), DRAW[section.type](section))),
);
