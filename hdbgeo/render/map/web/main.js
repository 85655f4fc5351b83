// Ties the page together. Every choice changes the state, and all is then drawn from that.

import { drawAbout, setUpAbout } from "hdbgeo/about.js";
import { readCamera, readState, writeCamera, writeState } from "hdbgeo/address.js";
import { frame, frameAll, frameStop, keepInSight } from "hdbgeo/camera.js";
import { createMap, drawMap } from "hdbgeo/canvas.js";
import { basemap } from "hdbgeo/data.js";
import { drawDetails } from "hdbgeo/details.js";
import { byId } from "hdbgeo/dom.js";
import { drawLabels, moveLabels } from "hdbgeo/labels.js";
import { addLayers, drawCloseUp } from "hdbgeo/layers.js";
import { drawLegend, drawSizes } from "hdbgeo/legend.js";
import { drawList, focusList, setUpList } from "hdbgeo/list.js";
import { drawNotices } from "hdbgeo/notices.js";
import { revealDetails, setUpPanel } from "hdbgeo/panel.js";
import { stopsAt, stopsBeside } from "hdbgeo/picking.js";
import { sceneOf } from "hdbgeo/scene.js";
import { drawSlider, setUpSlider } from "hdbgeo/slider.js";
import { addStreets } from "hdbgeo/streets.js";

let scene = sceneOf(readState(), null);
/** The stops under the last click. @type {Stop[]} */
let clicked = [];
/** Null until it can be drawn on, and for ever without WebGL. @type {MapLibre | null} */
let map = null;

/** @type {Actions} */
const actions = {
  change(changes) {
    const state = { ...scene.state, ...changes };
    writeState(state, state.stop !== scene.state.stop);
    show(state);
  },
  open(stop, spot) {
    clicked = spot;
    actions.change({ stop: stop.id });
    revealDetails();
  },
  visit(stop) {
    actions.open(stop, []);
    if (map) frameStop(map, scene.view, stop);
  },
  close() {
    const { stop } = scene.state;
    actions.change({ stop: null });
    focusList(stop);
  },
  frame(stops) {
    if (map)
      frame(
        map,
        stops.map(({ position }) => position),
      );
  },
};

/** @param {State} state */
function show(state) {
  scene = sceneOf(state, scene);
  const { chosen } = scene;
  const spot = chosen
    ? [...(clicked.includes(chosen) ? clicked : []), ...stopsBeside(scene, chosen)]
    : [];
  drawAbout(scene);
  drawSlider(scene);
  drawList(scene, actions);
  drawDetails(scene, [...new Set(spot)], actions);
  drawLegend(scene, actions);
  drawNotices(scene);
  if (!map) return;
  drawSizes(scene, map.getZoom());
  drawMap(map, scene);
}

function showAll() {
  const off = scene.state.off.filter((layer) => layer !== "stops");
  const state = { ...scene.state, stop: null, hide: [], off, least: 0, search: "" };
  writeState(state, true);
  show(state);
  if (map) frameAll(map, scene);
}

/** After opening, reloading, Back, or following a link. */
function followAddress() {
  const camera = readCamera();
  scene = sceneOf(readState(), scene);
  if (map && camera) map.jumpTo(camera);
  else if (map && scene.chosen) frameStop(map, scene.view, scene.chosen);
  else if (map) frameAll(map, scene);
  show(scene.state);
}

/** @param {MapLibre} ready */
function start(ready) {
  map = ready;
  addLayers(ready);
  ready.on("move", () => moveLabels(ready));
  ready.on("moveend", () => {
    drawCloseUp(ready, scene);
    drawLabels(ready, scene);
    drawSizes(scene, ready.getZoom());
    writeCamera({ center: ready.getCenter().toArray(), zoom: ready.getZoom() });
  });
  ready.on("click", ({ point, lngLat }) => {
    const spot = stopsAt(ready, scene, point);
    if (!spot.length) return;
    actions.open(spot[0], spot);
    keepInSight(ready, lngLat.toArray());
  });
  ready.on("mousemove", ({ point }) => {
    if (ready.isMoving()) return;
    const isOver = ready.queryRenderedFeatures(point, { layers: ["stops", "footprints"] }).length;
    ready.getCanvas().style.cursor = isOver ? "pointer" : "";
  });
  byId("legend").ontoggle = () => drawLabels(ready, scene);
  followAddress();
  if (basemap) addStreets(ready, basemap).then(() => drawMap(ready, scene));
}

setUpAbout();
setUpPanel(actions);
setUpSlider(actions);
setUpList(actions);
byId("show-all").onclick = showAll;
addEventListener("popstate", () => {
  const before = scene.chosen;
  followAddress();
  if (scene.chosen) revealDetails();
  else if (before) focusList(before.id);
});
show(scene.state);

const created = createMap();
created?.once("style.load", () => start(created));
if (!created) byId("legend").hidden = true;
// For tests, benchmarks and the browser's console.
Object.assign(window, { stopMap: created });
