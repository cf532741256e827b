// A room from above, to scale. Only sizes are measured, so the door and the window are drawn centred.
import { h } from "/static/dom.js";

export function plan(fields) {
  const size = Object.fromEntries(fields.map(({ key, value }) => [key, value]));
  if (!("width" in size)) return null;
  const scale = 130 / Math.max(size.width ?? 1600, size.depth ?? 1600);
  const w = (size.width ?? 1600) * scale, d = (size.depth ?? 1600) * scale, x = 105 - w / 2, y = 30 + (130 - d) / 2;
  const label = (text, at, down, more) => h("text", { x: at, y: down, "text-anchor": "middle", fill: "#14262e", ...more }, text);
  const span = (length) => Math.min(w, length * scale);
  const [door, window] = [size.door_width, size.window_width].map((length) => length && span(length));
  const walls = { x, y, width: w, height: d, fill: "#e0f1f1", stroke: "#0c3239", "stroke-width": 4 };
  return h("svg", { viewBox: "0 0 230 172", role: "img", "aria-label": "平面図" },
    h("rect", size.width && size.depth ? walls : { ...walls, fill: "none", stroke: "#9db0b4", "stroke-dasharray": "7 6", "stroke-width": 2 }),
    size.vanity_width && h("rect", { x: x + 2, y: y + 2, width: span(size.vanity_width), height: 500 * scale, fill: "#fff", stroke: "#55696f" }),
    size.drain_offset && h("circle", { cx: 105, cy: y + size.drain_offset * scale, r: 5, fill: "#fff", stroke: "#0b6b72", "stroke-width": 2 }),
    window && h("rect", { x: 105 - window / 2, y: y - 3, width: window, height: 6, fill: "#9fd8ee", stroke: "#0c3239" }),
    door && h("path", { d: `M${105 - door / 2} ${y + d + 2.5}v${-door}a${door} ${door} 0 0 1 ${door} ${door}z`, fill: "#fff", stroke: "#0b6b72" }),
    label(size.width ?? "幅 ?", 105, y - 10),
    label(size.depth ?? "奥行 ?", x + w + 8, y + d / 2 + 5, { "text-anchor": "start" }));
}
