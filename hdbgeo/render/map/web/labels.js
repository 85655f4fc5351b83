// Names beside the stops. As plain elements they need no font files, and work in every script.

import { byId, element } from "hdbgeo/dom.js";
import { projection, screenTest } from "hdbgeo/geometry.js";
import { scaleAt } from "hdbgeo/style.js";
import { titleOf } from "hdbgeo/wording.js";

const MOST_LABELS = 40;
const MOST_TRIED = 200;
const HEIGHT = 17;

/** @type {{stop: Stop, label: HTMLElement}[]} */
let placed = [];

/** The busiest stops get theirs first, and none overlap. @param {MapLibre} map @param {Scene} scene */
export function drawLabels(map, { state, shown, chosen }) {
  const [project, isInSight, scale] = [projection(map), screenTest(map), scaleAt(map.getZoom())];
  const inSight = state.off.includes("stops")
    ? []
    : shown.filter(({ position }) => isInSight(position));
  // In a crowd, only a few names can be read, and numbers would tell nobody anything.
  const isCrowded = inSight.length > MOST_TRIED;
  const wanted = isCrowded ? inSight.filter(({ name }) => name).slice(0, 12) : inSight;
  const stops = state.off.includes("names") ? [] : new Set(chosen ? [chosen, ...wanted] : wanted);
  /** @type {{x: number, y: number, width: number}[]} */
  const boxes = [];
  placed = [];
  for (const stop of stops) {
    const { x, y } = project(stop.position);
    const box = {
      x: x + stop.radius * scale,
      y,
      width: Math.min(160, 7 * titleOf(stop).length + 10),
    };
    const overlaps = (/** @type {typeof box} */ other) =>
      Math.abs(other.y - y) < HEIGHT &&
      other.x < box.x + box.width &&
      box.x < other.x + other.width;
    if (boxes.length === MOST_LABELS || boxes.some(overlaps)) continue;
    boxes.push(box);
    placed.push({ stop, label: element(stop === chosen ? "b" : "span", {}, titleOf(stop)) });
  }
  byId("labels").replaceChildren(...placed.map(({ label }) => label));
  moveLabels(map);
}

/** @param {MapLibre} map */
export function moveLabels(map) {
  const [project, scale] = [projection(map), scaleAt(map.getZoom())];
  for (const { stop, label } of placed) {
    const { x, y } = project(stop.position);
    label.style.translate = `${Math.round(x + stop.radius * scale + 5)}px ${Math.round(y - HEIGHT / 2)}px`;
  }
}
