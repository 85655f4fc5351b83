// Builds elements. Text from the data reaches the page only as text nodes, never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} [Tag="div"]
 * @param {string} id
 * @param {Tag} [_tag] tells the type checker what it is
 */
export function byId(id, _tag) {
  return /** @type {HTMLElementTagNameMap[Tag]} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} text */
export const hint = (text) => element("p", { class: "hint" }, text);

/** @param {string} colour */
export const dot = (colour) => element("span", { class: "dot", style: `--colour: ${colour}` });

/**
 * A test for whether its arguments differ from those of the call before, to save redrawing.
 * @returns {(...values: unknown[]) => boolean}
 */
export function changeDetector() {
  /** @type {unknown[] | null} */
  let before = null;
  return (...values) => {
    const differs = !before || values.some((value, index) => value !== before?.[index]);
    before = values;
    return differs;
  };
}
