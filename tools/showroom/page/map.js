// The floor, from the manager's grid of marks, with the way drawn in.
import { h } from "/static/dom.js";

const CELL = 40, WALL = "#", KIOSK = "@";
const centre = (index) => (index + 0.5) * CELL;

export function floorMap({ rows, way, goal }, places, onPlace) {
  const cells = rows.flatMap((row, y) => [...row].map((mark, x) => ({ mark, x, y })));
  const marked = (mark) => cells.filter((cell) => cell.mark === mark);
  const squares = (mark, fill) => h("path", { fill, d: marked(mark).map(({ x, y }) => `M${x * CELL} ${y * CELL}h${CELL}v${CELL}h${-CELL}z`).join("") });
  const areas = Object.entries(places).map(([key, { mark, name }]) => {
    const own = marked(mark), mean = (axis) => centre(own.reduce((sum, cell) => sum + cell[axis], 0) / own.length);
    const width = new Set(own.map((cell) => cell.x)).size * CELL;
    const text = { x: mean("x"), y: mean("y"), "text-anchor": "middle", "dominant-baseline": "central", "font-size": Math.min(20, (width - 8) / name.length) };
    return h("g", { onclick: () => onPlace(key) },
      squares(mark, mark === goal ? "#0b6b72" : "#dbe9ea"), h("text", { ...text, fill: mark === goal ? "#fff" : "#14262e" }, name));
  });
  const [here] = marked(KIOSK), line = way.map(([x, y]) => [centre(x), centre(y)]);
  line.push(line.pop().map((end, axis) => (end + line.at(-1)[axis]) / 2)); // it ends at the door, clear of the name
  const [endX, endY] = line.at(-1), orange = "#e8710a";
  return h("svg.map", { viewBox: `0 0 ${Math.max(...rows.map((row) => row.length)) * CELL} ${rows.length * CELL}`, role: "img", "aria-label": "館内の地図" },
    squares(WALL, "#55696f"), areas,
    h("polyline", { points: line.join(" "), fill: "none", stroke: orange, "stroke-width": 7, "stroke-linejoin": "round" }),
    h("circle", { cx: endX, cy: endY, r: 9, fill: orange, stroke: "#fff", "stroke-width": 3 }),
    h("rect", { x: centre(here.x) - 34, y: centre(here.y) - 15, width: 68, height: 30, rx: 15, fill: orange }),
    h("text", { x: centre(here.x), y: centre(here.y) + 6, "text-anchor": "middle", fill: "#fff", "font-size": 17 }, "現在地"));
}
