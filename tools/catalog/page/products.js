// Product cards, with a drawing for each kind of fixture.
import { h, yen } from "/static/dom.js";

export const GRADES = ["", "お手頃", "ベーシック", "スタンダード", "ハイグレード", "プレミアム"];
const WALLS = ["", "#e9eef0", "#e2f0ef", "#e4edf7", "#f1e8da", "#dfd9d3"];
const TRIMS = ["", "#c3d0d4", "#8cc9c6", "#8fb4dc", "#c79f68", "#6b5546"];
const WHITE = "#fff", GLASS = "#d3ecf5", TRIM = "trim";
const DRAWINGS = {
  unit_bath: [
    ["M22 12h62v50H22z", TRIM], ["M118 22h18v40h-18z", GLASS], ["M104 60V20q0-7-8-7h-4m-6 5 6-8 5 6z", "none"],
    ["M18 62h84v8H18z", WHITE], ["M22 70h76v14q0 14-14 14H36q-14 0-14-14z", WHITE], ["M112 74h32v5h-32zm8 24v-9h16v9", WHITE],
  ],
  vanity: [
    ["M50 8h60v42H50z", GLASS], ["M66 8v42m28-42v42m-20-32 10-6m-8 14 12-8", "none"], ["M46 62h68v8H46z", WHITE],
    ["M80 62v-7h8v3", "none"], ["M50 70h60v28H50z", TRIM], ["M80 70v28m-5-19v8m10-8v8", "none"],
  ],
  toilet: [
    ["M46 26h24v42H46z", WHITE], ["M43 21h30v6H43z", TRIM], ["M70 60h44q5 0 5 6H70z", TRIM],
    ["M48 66h70q0 17-20 21l3 11H56z", WHITE], ["M53 35h8", "none"], ["M122 34h18v10h-18z", WHITE],
  ],
  water_heater: [
    ["M52 10h56v66H52z", WHITE], ["M64 20h32v10H64z", TRIM], ["M62 62h36m-36 6h36M64 76v22m16-22v22m16-22v22", "none"],
    ["M80 37q9 10 5 16t-10 0q-3-5 5-16z", "#f3a75c"], ["M120 40h22v16h-22z", GLASS],
  ],
  kitchen: [
    ["M26 10h58v22H26z", TRIM], ["M96 10h36v14l4 8H92l4-8z", WHITE], ["M20 58h120v7H20z", WHITE], ["M24 65h112v33H24z", TRIM],
    ["M62 65v33m36-33v33M38 73h10m27 0h10m27 0h10M50 58V47h9v4m45 7v-3h22v3", "none"],
  ],
  other: [["M56 44l24-12 24 12v34L80 90 56 78z", WHITE], ["M56 44l24 12 24-12M80 56v34", "none"]],
};

export function picture({ category, grade = 3 }) {
  const shapes = (DRAWINGS[category] ?? DRAWINGS.other).map(([d, fill]) => h("path", { d, fill: fill === TRIM ? TRIMS[grade] : fill }));
  const outline = { stroke: "#35525a", "stroke-width": 1.6, "stroke-linejoin": "round", "stroke-linecap": "round" };
  return h("svg.picture", { viewBox: "0 0 160 106", "aria-hidden": "true", style: `background: ${WALLS[grade]}` }, h("g", outline, shapes));
}

export const price = (product) => (product.list_price ? yen(product.list_price) : product.price_note);

export function stock({ stock, lead_days }) {
  return [stock != null && (stock ? `在庫${stock}台` : "在庫なし"), lead_days != null && `納期${lead_days}日`].filter(Boolean).join("・");
}

export function productCard(product, ...extras) {
  return h("article.card.product", null, picture(product),
    h("div", null,
      h("small", null, `${GRADES[product.grade]}・${product.model}`),
      h("h3", null, product.name),
      h("p.price", null, price(product), product.list_price && h("small", null, " 定価・税抜")),
      h("p.features", null, product.features.map((feature) => h("span", null, feature))),
      h("small", null, stock(product))),
    extras);
}
