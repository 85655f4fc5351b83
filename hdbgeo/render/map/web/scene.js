// Works out what a state shows. Lists keep their identity until they change, which saves redrawing.

import { data, stopsOf } from "hdbgeo/data.js";
import { facetsOf } from "hdbgeo/facets.js";

/** @param {Facet} facet @param {Category} category */
export const filterKey = (facet, category) => `${facet.key}:${category.key}`;

/** @param {State} state @param {Scene | null} before @returns {Scene} */
export function sceneOf(state, before) {
  const view = data.views[state.view];
  const stops = stopsOf(view);
  const same = before?.view === view ? before : null;
  const facets = same?.facets ?? facetsOf(view);
  const filters = (/** @type {State} */ { hide, least }) => JSON.stringify([hide, least]);
  const facet = facets.find(({ key }) => key === state.colour) ?? facets[0] ?? null;
  return {
    state,
    view,
    stops,
    shown:
      same && filters(same.state) === filters(state) ? same.shown : filtered(stops, facets, state),
    chosen: stops.find(({ id }) => id === state.stop) ?? null,
    facets,
    facet: state.colour === "none" ? null : facet,
  };
}

/** @param {Stop[]} stops @param {Facet[]} facets @param {State} state */
function filtered(stops, facets, { hide, least }) {
  const hidden = new Set(hide);
  const isHidden = (/** @type {Stop} */ stop) =>
    hidden.size > 0 && facets.some((facet) => hidden.has(filterKey(facet, facet.of(stop))));
  return stops
    .filter((stop) => stop.count >= least && !isHidden(stop))
    .sort((a, b) => b.count - a.count);
}
