// A replay's use of each resource, and its pending pods, over time. Queues are stacked.

const QUEUE_COLOURS = ["#3b7dd8", "#e8913a", "#3ba272", "#c65ba0", "#7a68c9", "#c9b030", "#44b5c7", "#8b97a6"];
const CHART = { width: 580, height: 180, left: 52, right: 14, top: 8, bottom: 22 };

/** Round values from 0, the last of which is at least `most`. */
function ticks(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * 5 >= most);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, number) => number * step);
}

function timeUnit(seconds) {
  return [[86400, "d"], [3600, "h"], [60, "min"]].find(([length]) => seconds >= 3 * length) ?? [1, "s"];
}

/** The layers of a chart: one for each of the `named` queues, and one for all else. */
function layersOf({ all, queues }, named, valuesOf) {
  const layers = named.map((queue, at) => ({ name: queue.name, colour: QUEUE_COLOURS[at], values: valuesOf(queue) }));
  const rest = valuesOf(all).map((value, at) => value - total(layers.map((layer) => layer.values[at])));
  if (!queues.length) return [{ name: all.name, colour: QUEUE_COLOURS[0], values: rest }];
  const matters = largest(rest) > 1e-9 * largest(valuesOf(all));
  return matters ? [...layers, { name: "other", colour: QUEUE_COLOURS.at(-1), values: rest }] : layers;
}

function drawChart(title, layers, seconds, format) {
  const { width, height, left, right, top, bottom } = CHART;
  const count = layers[0].values.length;
  const levels = ticks(largest(layers[0].values.map((_, at) => total(layers.map((layer) => layer.values[at])))));
  const x = (part) => left + part * (width - left - right);
  const y = (value) => height - bottom - (value / levels.at(-1)) * (height - bottom - top);
  const [unit, unitName] = timeUnit(seconds);

  const axes = levels.flatMap((level) => [
    svg("line", { x1: x(0), x2: x(1), y1: y(level), y2: y(level) }),
    svg("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, format(level)),
  ]);
  for (const time of ticks(seconds / unit).filter((each) => each * unit <= seconds)) {
    const place = { x: x((time * unit) / seconds), y: height - 6, "text-anchor": "middle" };
    axes.push(svg("text", place, figure(time) + unitName));
  }

  const outline = (values) => values.flatMap((value, at) => [at, at + 1].map((edge) => [x(edge / count), y(value)]));
  let floor = new Array(count).fill(0);
  const areas = layers.map(({ colour, values }) => {
    const ceiling = floor.map((below, at) => below + values[at]);
    const points = [...outline(ceiling), ...outline(floor).reverse()].join(" ");
    floor = ceiling;
    return svg("polygon", { points, fill: colour, "fill-opacity": 0.85 });
  });

  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title }, axes, areas);
  addTip(chart, (event) => {
    const box = chart.getBoundingClientRect();
    const at = Math.floor(((((event.clientX - box.left) / box.width) * width - left) / (x(1) - left)) * count);
    if (at < 0 || at >= count) return null;
    const [from, to] = [at, at + 1].map((edge) => figure((edge * seconds) / count / unit));
    return [`mean from ${from} to ${to}${unitName}`, ...layers.map((layer) => `${layer.name}: ${format(layer.values[at])}`)];
  });
  return html("div", {}, html("h3", {}, title), chart);
}

function drawCurves(section) {
  const { all, queues, resources, seconds } = section;
  const weight = (queue) => total(queue.use.map((values, at) => total(values) / resources[at].allocatable));
  const named = [...queues].sort((a, b) => weight(b) - weight(a)).slice(0, QUEUE_COLOURS.length - 1);
  const legend = new Map();
  const chart = (title, valuesOf, format) => {
    if (largest(valuesOf(all)) <= 0) return null;
    const layers = layersOf(section, named, valuesOf);
    for (const { name, colour } of layers) legend.set(name, colour);
    return drawChart(title, layers, seconds, format);
  };
  const charts = resources.map(({ name, allocatable }, at) =>
    name === "pods"
      ? chart("running pods", (cohort) => cohort.use[at], figure)
      : chart(
          `${name} requested, of ${amount(name, allocatable)}`,
          (cohort) => cohort.use[at].map((value) => (100 * value) / allocatable),
          (value) => `${figure(value)}%`,
        ));
  charts.push(chart("pending pods", (cohort) => cohort.pending, figure));
  const keys = [...legend].flatMap(([name, colour]) => swatch({ style: `background: ${colour}` }, name));
  return [
    queues.length > 0 && html("div", { class: "controls" }, html("span", { class: "legend" }, keys)),
    html("div", { class: "charts" }, charts),
  ];
}
