// Folds the panel on a phone, and tells the keyboard and a screen reader where to look.

import { byId } from "hdbgeo/dom.js";

const fold = byId("fold");

/** @param {Actions} actions */
export function setUpPanel(actions) {
  fold.onclick = () => setUnfolded(fold.getAttribute("aria-expanded") !== "true");
  byId("close").onclick = actions.close;
  byId("legend", "details").open = byId("stage").clientWidth > 600;
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && !byId("details").hidden) actions.close();
  });
}

export function revealDetails() {
  setUnfolded(true);
  byId("details").scrollTop = 0;
  // Whoever steps through the list keeps the focus on that button.
  if (!document.activeElement?.matches("#previous, #next")) byId("stop-title").focus();
}

/** @param {boolean} isUnfolded */
function setUnfolded(isUnfolded) {
  fold.setAttribute("aria-expanded", String(isUnfolded));
  fold.textContent = isUnfolded ? "Hide the panel" : "Show the panel";
}
