// Moves the map to what should be seen.

import { data, ringsOf } from "hdbgeo/data.js";
import { byId } from "hdbgeo/dom.js";
import { boxAround, projection } from "hdbgeo/geometry.js";

/** @param {MapLibre} map @param {Position[]} positions @param {number} maxZoom */
export function frame(map, positions, maxZoom = 18) {
  if (!positions.length) return;
  map.resize(); // the panel may just have been unfolded
  const { clientWidth, clientHeight } = map.getContainer();
  const edge = Math.min(50, clientWidth / 10, clientHeight / 10);
  const legend = byId("legend", "details");
  const covered = legend.open && clientWidth > 2 * legend.offsetWidth ? legend.offsetWidth : 0;
  const top = Math.min(edge + 30, clientHeight / 4); // below the buttons
  const padding = { top, bottom: edge, left: edge, right: edge + covered };
  map.fitBounds(boxAround(positions), { padding, maxZoom, animate: false });
}

/** @param {MapLibre} map @param {Scene} scene */
export function frameAll(map, { shown, stops }) {
  const { lon = [], lat = [] } = data.points ?? {};
  const framed = shown.length ? shown : stops;
  frame(
    map,
    framed.length ? framed.map(({ position }) => position) : lon.map((x, row) => [x, lat[row]]),
  );
}

/** @param {MapLibre} map @param {View} view @param {Stop} stop */
export function frameStop(map, view, stop) {
  frame(
    map,
    [stop.position, ...(stop.found ? [stop.found] : []), ...ringsOf(view, stop).flat()],
    17,
  );
}

/** On a phone the map shrinks when the panel unfolds. @param {MapLibre} map @param {Position} position */
export function keepInSight(map, position) {
  map.resize();
  const { y } = projection(map)(position);
  if (y < 0 || y > map.getContainer().clientHeight) map.setCenter(position);
}
