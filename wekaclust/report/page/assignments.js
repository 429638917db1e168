// The interactive plot of the rows. The first two columns are the row's number and its cluster.
"use strict";
(() => {
  const MOST_GROUPS = 40, MOST_TICKS = 30, MOST_VALUES = 30, CLUSTER = 1;
  const element = (id) => document.getElementById(id);
  const { columns, axes, colours, ink, marks } = JSON.parse(element("points").textContent);
  const rows = columns[0].values.map((_, row) => row);
  const [plot, box, slider] = ["plot", "row", "jitter"].map(element);
  const chosen = (id) => columns[element(id).value];
  const shortened = (text) => ([...text].length > 32 ? [...text].slice(0, 31).join("") + "…" : text);

  // Plotly reads tags and entities in every text that it draws, and %{...} in some.
  const literal = (text) => shortened(text).replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  function valueText(column, value) {
    if (value === null) return column.missing;
    if (column.labels) return column.labels[value];
    const date = new Date(value);
    if (!column.isDate || Number.isNaN(date.getTime())) return String(value);
    return date.toISOString().replace(/(T00:00:00)?\.000Z$|Z$/, "").replace("T", " ");
  }

  // A fixed offset for each row and axis, so that the points move smoothly with the slider.
  const offset = (row, direction) => (Math.abs(Math.sin(row * 12.9898 + direction * 78.233) * 43758.5453) % 1) - 0.5;

  function extent(column) {
    const present = column.values.filter((value) => value !== null);
    const [low, high] = present.length ? [Math.min(...present), Math.max(...present)] : [0, 0];
    const margin = low < high ? 0 : Math.abs(low) / 10 || 1;
    return [low - margin, high + margin];
  }

  function ticksOf(column, low, high) {
    const rough = (high - low) / 5, unit = column.isDate ? (rough > 864e5 ? 864e5 : 1000) : 1;
    const power = 10 ** Math.floor(Math.log10(rough / unit)) * unit;
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough) ?? rough;
    const ticks = Array.from({ length: 7 }, (_, place) => (Math.ceil(low / step) + place) * step);
    return ticks.filter((tick) => tick <= high).map((tick) => Number(tick.toPrecision(14)));
  }

  // Each row's place along an axis, and the axis. Missing values have a band of their own below the least value.
  function scale(column, direction) {
    const codes = Object.keys(column.labels ?? {}).map(Number);
    const places = new Map(codes.map((code, place) => [code, place]));
    const [low, high] = column.labels ? [0, codes.length - 1] : extent(column);
    const step = column.labels ? 1 : (high - low) / 10, hasMissing = column.values.includes(null);
    const positions = column.values.map((value, row) =>
      (value === null ? low - step : places.get(value) ?? value) + 0.9 * step * slider.value * offset(row, direction));
    const axis = { title: { text: literal(column.name) }, automargin: true, zeroline: false, showline: true, type: "linear" };
    if (column.labels || column.isDate || hasMissing) {
      const every = Math.ceil(codes.length / MOST_TICKS);
      const ticks = column.labels ? codes.filter((_, place) => place % every === 0) : ticksOf(column, low, high);
      if (hasMissing) ticks.unshift(null);
      axis.tickvals = ticks.map((tick) => (tick === null ? low - step : places.get(tick) ?? tick));
      axis.ticktext = ticks.map((tick) => literal(valueText(column, tick)));
    }
    axis.uirevision = column.name; // keeps the zoom until the axis changes
    return { positions, axis };
  }

  // The rows in groups, each with one entry in the legend.
  function groupsOf(column) {
    const groups = new Map();
    for (const row of rows) {
      const value = column.values[row];
      const key = columns[CLUSTER].values[row] === null ? "unclustered" : value === null ? "missing" : column.labels ? value : "shaded";
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(row);
    }
    const codes = [...groups.keys()].filter(Number.isInteger).sort((a, b) => groups.get(b).length - groups.get(a).length);
    if (codes.length > MOST_GROUPS) groups.set("others", codes.splice(MOST_GROUPS).flatMap((code) => groups.get(code)));
    const keys = [...codes.sort((a, b) => a - b), "shaded", "others", "missing", "unclustered"];
    return keys.filter((key) => groups.has(key)).map((key) => [key, groups.get(key)]);
  }

  function marker(column, key, members) {
    const values = members.map((row) => column.values[row]);
    if (key === "missing") return { color: ink, symbol: "x" };
    if (key !== "shaded") {
      return { color: values.map((code) => colours[code % colours.length]), symbol: values.map((code) => marks[code % marks.length]) };
    }
    const ticks = ticksOf(column, ...extent(column));
    const colorbar = {
      title: { text: literal(column.name) }, len: 0.75, y: 0, yanchor: "bottom", thickness: 14,
      tickvals: ticks, ticktext: ticks.map((tick) => valueText(column, tick)),
    };
    return { color: values, colorscale: "Viridis", colorbar };
  }

  function draw() {
    const x = scale(chosen("x"), 0), y = scale(chosen("y"), 1), colour = chosen("colour");
    const size = rows.length > 1000 ? 5 : 8;
    const traces = groupsOf(colour).map(([key, members]) => ({
      x: members.map((row) => x.positions[row]),
      y: members.map((row) => y.positions[row]),
      customdata: members,
      name: Number.isInteger(key) ? literal(colour.labels[key]) || " " : key === "unclustered" ? "M: unclustered" : key,
      showlegend: key !== "shaded",
      hoverinfo: "none",
      ...(key === "unclustered"
        ? { mode: "text", text: "M", textfont: { color: ink, size: size + 3 } }
        : { mode: "markers", marker: { size, opacity: 0.85, ...marker(colour, key, members) } }),
    }));
    const layout = {
      xaxis: x.axis, yaxis: y.axis, hovermode: "closest", showlegend: true, margin: { t: 36, r: 20, b: 50, l: 60 },
      legend: { title: { text: colour.labels ? literal(colour.name) : "" }, itemsizing: "constant" },
    };
    const modeBarButtons = [["toImage", "zoom2d", "pan2d", "resetScale2d"]];
    return Plotly.react(plot, traces, layout, { responsive: true, displaylogo: false, typesetMath: false, modeBarButtons });
  }

  function showRow({ points: [point], event }) {
    const listed = new Set([...columns.slice(0, MOST_VALUES), ...["x", "y", "colour"].map(chosen)]);
    box.replaceChildren();
    for (const column of listed) {
      const line = box.insertRow();
      line.appendChild(document.createElement("th")).textContent = column.name;
      line.insertCell().textContent = valueText(column, column.values[point.customdata]);
    }
    if (listed.size < columns.length) box.insertRow().insertCell().textContent = `and ${columns.length - listed.size} more`;
    box.hidden = false;
    const left = event.clientX + 16 + box.offsetWidth < innerWidth ? event.clientX + 16 : event.clientX - 16 - box.offsetWidth;
    box.style.left = `${Math.max(0, left)}px`;
    box.style.top = `${Math.max(0, Math.min(event.clientY + 12, innerHeight - box.offsetHeight))}px`;
  }

  for (const [id, start] of [["x", axes[0]], ["y", axes[1]], ["colour", CLUSTER]]) {
    columns.forEach((column, place) => element(id).add(new Option(column.name, place, false, place === start)));
    element(id).addEventListener("change", draw);
  }
  slider.value = chosen("x").labels || chosen("y").labels ? 0.5 : 0;
  slider.addEventListener("input", draw);
  draw().then(() => {
    plot.on("plotly_hover", showRow);
    plot.on("plotly_unhover", () => (box.hidden = true));
  });
})();
