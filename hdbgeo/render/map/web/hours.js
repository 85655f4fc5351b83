// A bar chart of a stop's day.

import { data } from "hdbgeo/data.js";
import { element, hint } from "hdbgeo/dom.js";
import { capitalised, counted, noun } from "hdbgeo/wording.js";

/** @param {number} hour */
const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;

/** @param {View} view @param {Stop} stop */
export function hourChart(view, stop) {
  const { hours } = view;
  const counts = hours?.counts[stop.index] ?? [];
  const most = Math.max(0, ...counts);
  if (!hours && stop.count) {
    const isPreview = view !== data.views[data.own];
    return [
      hint(
        isPreview
          ? "A preview shows no hours and no areas."
          : "No hours are shown, because no times of day were read from the input.",
      ),
    ];
  }
  if (!hours || !most) return [];
  const told = counts.map(
    (count, hour) => `${clock(hour)} to ${clock(hour + 1)}, ${counted(count)}`,
  );
  const bars = counts.map((count, hour) =>
    element("div", {
      title: told[hour],
      style: `height: ${count && Math.max(3, (100 * count) / most)}%`,
    }),
  );
  const spoken = told.filter((_, hour) => counts[hour]).join("; ");
  const zone = hours.clock ? `in ${hours.clock}` : "as the log has them";
  return [
    element("h3", {}, capitalised(`${noun}s by hour`)),
    element("div", { class: "bars", role: "img", "aria-label": spoken }, ...bars),
    element(
      "div",
      { class: "axis hint", "aria-hidden": "true" },
      ...[0, 6, 12, 18].map((hour) => element("span", {}, clock(hour))),
    ),
    hint(`Busiest: ${told[counts.indexOf(most)]}. Times are ${zone}.`),
  ];
}
