// A stop as a row of a list.

import { dot, element } from "hdbgeo/dom.js";
import { colourOf } from "hdbgeo/facets.js";
import { subtitleOf, titleOf } from "hdbgeo/wording.js";

/** @param {Scene} scene @param {Stop} stop @param {string} figure @param {() => void} choose */
export function stopRow({ view, facet }, stop, figure, choose) {
  const mark = dot(colourOf(facet, stop));
  if (facet) {
    mark.setAttribute("role", "img");
    mark.title = facet.of(stop).label;
  }
  const subtitle = element("span", { class: "hint" }, subtitleOf(view, stop));
  const button = element(
    "button",
    { type: "button", class: "stop", "data-stop": stop.id },
    mark,
    element("span", { class: "name" }, titleOf(stop), subtitle),
    element("span", { class: "figure" }, figure),
  );
  button.onclick = choose;
  return element("li", {}, button);
}
