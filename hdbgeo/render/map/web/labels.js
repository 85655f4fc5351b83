// Names beside the stops. As plain elements they need no font files, and work in every script.

import { cell } from "hdbgeo/data.js";
import { byId, element } from "hdbgeo/dom.js";
import { projection, screenTest } from "hdbgeo/geometry.js";
import { scaleAt } from "hdbgeo/style.js";
import { titleOf } from "hdbgeo/wording.js";

/** @typedef {Pixel & {width: number, height: number}} Box */

const MOST_LABELS = 40;
const CROWD = 200;
const HEIGHT = 17;
const ARROW = 13;

/** Each box lies relative to its stop. @type {{stop: Stop, label: HTMLElement, box: Box}[]} */
let placed = [];

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
/** @param {Box} box @param {Pixel} by */
const shifted = (box, by) => ({ ...box, x: box.x + by.x, y: box.y + by.y });

/** The busiest get theirs first, where it covers nothing. @param {MapLibre} map @param {Scene} scene */
export function drawLabels(map, { state, view, shown, chosen }) {
  const [project, isInSight, scale] = [projection(map), screenTest(map), scaleAt(map.getZoom())];
  const inSight = state.off.includes("stops")
    ? []
    : shown.filter(({ position }) => isInSight(position));
  // In a crowd, only a few names can be read, and numbers would tell nobody anything.
  const isCrowded = inSight.length > CROWD;
  const wanted = isCrowded ? inSight.filter(({ name }) => name).slice(0, 12) : inSight;
  const reach = (/** @type {Stop} */ stop) =>
    stop.radius * scale + (cell(view, "heading", stop) === null ? 0 : ARROW);
  const taken = wanted.map((stop) => {
    const half = reach(stop);
    return shifted(
      { x: -half, y: -half, width: 2 * half, height: 2 * half },
      project(stop.position),
    );
  });
  for (const { offsetLeft, offsetTop, offsetWidth, offsetHeight } of [
    byId("legend"),
    byId("show-all"),
  ]) {
    taken.push({ x: offsetLeft, y: offsetTop, width: offsetWidth, height: offsetHeight });
  }
  const right = map.getContainer().clientWidth;
  const isFree = (/** @type {Box} */ box) =>
    box.x >= 0 && box.x + box.width <= right && !taken.some((other) => overlap(box, other));

  placed = [];
  for (const stop of state.off.includes("names")
    ? []
    : new Set(chosen ? [chosen, ...wanted] : wanted)) {
    const at = project(stop.position);
    const sides = sidesOf(
      reach(stop) + 4,
      Math.min(160, (stop === chosen ? 7.6 : 6.6) * titleOf(stop).length + 6),
    );
    const box = sides.find((side) => isFree(shifted(side, at))) ?? (stop === chosen && sides[0]);
    if (!box) continue;
    taken.push(shifted(box, at));
    placed.push({ stop, box, label: element(stop === chosen ? "b" : "span", {}, titleOf(stop)) });
    if (placed.length === MOST_LABELS) break;
  }
  byId("labels").replaceChildren(...placed.map(({ label }) => label));
  moveLabels(map);
}

/** Right, below, above and left. @param {number} gap @param {number} width @returns {Box[]} */
function sidesOf(gap, width) {
  const corners = [
    [gap, -HEIGHT / 2],
    [-width / 2, gap],
    [-width / 2, -gap - HEIGHT],
    [-gap - width, -HEIGHT / 2],
  ];
  return corners.map(([x, y]) => ({ x, y, width, height: HEIGHT }));
}

/** @param {MapLibre} map */
export function moveLabels(map) {
  const project = projection(map);
  for (const { stop, label, box } of placed) {
    const { x, y } = shifted(box, project(stop.position));
    // Its true width is only guessed, so the edge that faces the stop is what is placed.
    const share = box.x > 0 ? 0 : box.x + box.width < 0 ? 1 : 0.5;
    label.style.translate = `calc(${Math.round(x + share * box.width)}px - ${share * 100}%) ${Math.round(y)}px`;
  }
}

/** The stop whose name is at a pixel. @param {MapLibre} map @param {Pixel} pixel */
export function namedAt(map, { x, y }) {
  const project = projection(map);
  const spot = { x, y, width: 0, height: 0 };
  return placed.find(({ stop, box }) => overlap(shifted(box, project(stop.position)), spot))?.stop;
}
