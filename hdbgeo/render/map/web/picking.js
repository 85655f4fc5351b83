// Which stop a click or a touch meant.

import { metresBetween, projection, screenTest } from "hdbgeo/geometry.js";
import { namedAt } from "hdbgeo/labels.js";
import { scaleAt } from "hdbgeo/style.js";

const SPOT_M = 5;
const AIM = 2; // nobody clicks more exactly than this, in pixels
// How far beside a circle still counts, in pixels. A finger is blunter than a mouse.
const SLACK = matchMedia("(pointer: coarse)").matches ? 16 : 6;

/** The stops at a pixel, the likeliest first. @param {MapLibre} map @param {Scene} scene @param {Pixel} pixel */
export function stopsAt(map, { state, stops, shown }, pixel) {
  const { lng } = map.unproject([pixel.x, pixel.y]); // from afar, the world shows more than once
  const [project, isInSight, scale] = [
    projection(map, lng),
    screenTest(map, 20),
    scaleAt(map.getZoom()),
  ];
  /** @param {Position} position */
  const distanceTo = (position) => {
    const { x, y } = project(position);
    return Math.hypot(x - pixel.x, y - pixel.y);
  };
  const circles = (state.off.includes("stops") ? [] : shown)
    .filter(({ position }) => isInSight(position))
    .map((stop) => ({ stop, radius: stop.radius * scale, distance: distanceTo(stop.position) }))
    .filter(({ radius, distance }) => distance <= radius + SLACK);

  const under = circles.filter(({ radius, distance }) => distance <= radius);
  if (under.length) {
    // Small circles lie hidden beneath large ones, so size counts for more than nearness.
    const doubt = (/** @type {typeof under[0]} */ { distance, radius }) =>
      Math.max(distance, AIM) / radius ** 3;
    under.sort((a, b) => doubt(a) - doubt(b));
    return under.map(({ stop }) => stop);
  }
  const named = namedAt(map, pixel);
  if (named) return [named];
  circles.sort((a, b) => a.distance - a.radius - (b.distance - b.radius));
  if (circles.length) return circles.map(({ stop }) => stop);

  const moved = state.off.includes("moves")
    ? []
    : shown.filter(({ found }) => found && distanceTo(found) <= 4 + SLACK);
  if (moved.length) return moved;
  const footprints = map.queryRenderedFeatures([pixel.x, pixel.y], { layers: ["footprints"] });
  return [...new Set(footprints.map(({ properties }) => stops[properties.index]))].filter(Boolean);
}

/** The stops that no zoom would set apart from this one. @param {Scene} scene @param {Stop} stop */
export const stopsBeside = ({ shown }, stop) =>
  shown.filter(({ position }) => metresBetween(position, stop.position) <= SPOT_M);
