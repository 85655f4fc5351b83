// The streets beneath the stops. This is the only code that opens a connection.

import { reportFailure } from "hdbgeo/notices.js";
import { LAYERS } from "hdbgeo/style.js";

/** @type {string[]} */
const ids = [];

/** The stops are drawn first, so the page works without. @param {MapLibre} map @param {string} url */
export async function addStreets(map, url) {
  const fail = () =>
    reportFailure("The streets could not be loaded. They need an internet connection.");
  try {
    const response = await fetch(url);
    /** @type {import("maplibre-gl").StyleSpecification} */
    const { glyphs, sprite, sources, layers } = await response.json();
    if (glyphs) map.setGlyphs(glyphs);
    if (typeof sprite === "string") map.setSprite(sprite);
    for (const [id, source] of Object.entries(sources)) map.addSource(id, source);
    for (const layer of layers) {
      ids.push(`street-${layer.id}`);
      map.addLayer({ ...layer, id: `street-${layer.id}` }, LAYERS[0].id);
    }
    map.on("error", (event) => "sourceId" in event && String(event.sourceId) in sources && fail());
  } catch {
    fail();
  }
}

/** @param {MapLibre} map @param {Scene} scene */
export function drawStreets(map, { state }) {
  for (const id of ids)
    map.setLayoutProperty(id, "visibility", state.off.includes("streets") ? "none" : "visible");
}
