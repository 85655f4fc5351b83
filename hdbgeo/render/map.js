"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PALETTE = ["#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#17becf"];
const NOISE = "#9a9a9a";
const BLANK = { version: 8, sources: {}, layers: [] };

const feature = (geometry, properties) => ({ type: "Feature", geometry, properties });
const collection = (features) => ({ type: "FeatureCollection", features });
const view = () => data.views[byId("slider").value];
const isOwn = () => view() === data.views[data.own];

// Text from the data only ever reaches the page through textContent.
function fillTable(table, rows) {
  for (const [name, value] of rows.filter(([, value]) => value !== null)) {
    const row = table.insertRow();
    row.appendChild(document.createElement("th")).textContent = name;
    row.insertCell().textContent = value;
  }
  return table;
}

function stops() {
  const { lon, lat, size } = view();
  const largest = size.reduce((a, b) => Math.max(a, b), 1);
  return collection(size.map((count, index) => feature(
    { type: "Point", coordinates: [lon[index], lat[index]] },
    { index, radius: 3 + 15 * Math.sqrt(count / largest) },
  )));
}

// One feature for each colour is far quicker to tile than one for each point.
function points() {
  const groups = [NOISE, ...PALETTE].map(() => []);
  view().labels.forEach((label, row) => {
    groups[label < 0 ? 0 : 1 + (label % PALETTE.length)].push([data.points.lon[row], data.points.lat[row]]);
  });
  return collection(groups.flatMap((coordinates, index) => (
    coordinates.length ? [feature({ type: "MultiPoint", coordinates }, { colour: PALETTE[index - 1] ?? NOISE })] : []
  )));
}

function bounds() {
  const shown = view().lon.length ? view() : data.points;
  if (!shown.lon.length) return undefined;
  // Across the antimeridian, longitudes from 0 to 360 give the smaller box.
  const [plain, turned] = [(lon) => lon, (lon) => (lon + 360) % 360].map((turn) => shown.lon.reduce(
    (box, lon, index) => box.extend([turn(lon), Math.max(-85, Math.min(85, shown.lat[index]))]),
    new maplibregl.LngLatBounds(),
  ));
  const width = (box) => box.getEast() - box.getWest();
  return width(turned) < width(plain) - 1 ? turned : plain;
}

function describe() {
  byId("count").textContent = `${view().size.length.toLocaleString("en")} stops`;
  byId("noise").textContent = `${view().noise.toLocaleString("en")} points in no stop`;
  byId("eps").textContent = `eps ${view().eps} m${isOwn() ? " (this run)" : ""}`;
}

function addLayers() {
  const outlines = data.footprints.map((geometry, index) => feature(geometry, { index }));
  const zoomed = (far, near) => ["interpolate", ["linear"], ["zoom"], 9, far, 16, near];
  map.addSource("footprints", { type: "geojson", data: collection(outlines), maxzoom: 20 });
  map.addSource("points", { type: "geojson", data: points(), maxzoom: 20 });
  map.addSource("stops", { type: "geojson", data: stops(), maxzoom: 20 });
  map.addLayer({
    id: "footprints", type: "fill", source: "footprints", minzoom: 13,
    layout: { visibility: isOwn() ? "visible" : "none" },
    paint: { "fill-color": "#1f77b433", "fill-outline-color": "#1f77b4" },
  });
  map.addLayer({
    id: "points", type: "circle", source: "points",
    paint: { "circle-color": ["get", "colour"], "circle-radius": zoomed(0.5, 2) },
  });
  map.addLayer({
    id: "stops", type: "circle", source: "stops",
    paint: {
      "circle-color": "#14385e", "circle-opacity": 0.65, "circle-stroke-color": "#fff",
      "circle-stroke-width": zoomed(0, 1),
      "circle-radius": zoomed(["*", 0.4, ["get", "radius"]], ["get", "radius"]),
    },
  });
}

function underStops(streets) {
  const { sources, layers } = map.getStyle();
  return { ...streets, sources: { ...streets.sources, ...sources }, layers: [...streets.layers, ...layers] };
}

function update() {
  describe();
  popup.remove();
  if (!map.getLayer("stops")) return;
  map.getSource("stops").setData(stops());
  map.getSource("points").setData(points());
  map.setLayoutProperty("footprints", "visibility", isOwn() ? "visible" : "none");
}

function showDetails({ point: { x, y } }) {
  const [hit] = map.queryRenderedFeatures([[x - 3, y - 3], [x + 3, y + 3]], { layers: ["stops", "footprints"] });
  if (!hit) return;
  const { index } = hit.properties;
  const { lon, lat, size, radius_m } = view();
  const table = fillTable(document.createElement("table"), [
    ...Object.entries(isOwn() ? data.details : {}).map(([name, values]) => [name, values[index]]),
    ["count", size[index].toLocaleString("en")],
    ["90% within", `${radius_m[index].toFixed(1)} m`],
    ["position", `${lat[index].toFixed(6)}, ${lon[index].toFixed(6)}`],
  ]);
  popup.setLngLat([lon[index], lat[index]]).setDOMContent(table).addTo(map);
}

Object.assign(byId("slider"), { max: data.views.length - 1, value: data.own, oninput: update });
byId("steps").hidden = data.views.length < 2;
fillTable(byId("parameters"), Object.entries(data.parameters).map(([name, value]) => (
  [name, name.endsWith("eps") && value !== null ? `${value} m` : value]
)));
describe();

const popup = new maplibregl.Popup({ maxWidth: "340px" });
const map = new maplibregl.Map({
  container: "map", style: BLANK, bounds: bounds(), maxZoom: 23,
  fitBoundsOptions: { padding: { top: 40, right: 50, bottom: 40, left: innerWidth > 700 ? 320 : 40 }, maxZoom: 19 },
  attributionControl: Boolean(data.basemap) && {},
});
map.addControl(new maplibregl.NavigationControl());
map.addControl(new maplibregl.ScaleControl());
map.once("style.load", addLayers);
map.on("click", showDetails);
map.on("mouseenter", "stops", () => { map.getCanvas().style.cursor = "pointer"; });
map.on("mouseleave", "stops", () => { map.getCanvas().style.cursor = ""; });
// The stops come first, so the page still works when the streets cannot be had.
if (data.basemap) {
  map.once("load", () => fetch(data.basemap)
    .then((response) => (response.ok ? response.json() : Promise.reject()))
    .then((style) => map.setStyle(underStops(style)))
    .catch(() => fillTable(byId("parameters"), [["streets", "could not be loaded"]])));
}
