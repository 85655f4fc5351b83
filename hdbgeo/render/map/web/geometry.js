// Positions on a map that repeats at the antimeridian and ends short of the poles.

const MOST_LAT = 85.05;
const METRES_PER_DEGREE = 111_195;

/** @param {Position} position */
export const isDrawable = ([, lat]) => Math.abs(lat) <= MOST_LAT;

/** The copy of a position that is nearest to a longitude. @param {Position} position @param {number} near @returns {Position} */
export const beside = ([lon, lat], near) => [lon + 360 * Math.round((near - lon) / 360), lat];

/** Good for short distances. @param {Position} a @param {Position} b */
export function metresBetween(a, b) {
  const east = (beside(b, a[0])[0] - a[0]) * Math.cos((a[1] * Math.PI) / 180);
  return Math.hypot(east, b[1] - a[1]) * METRES_PER_DEGREE;
}

/** The smallest box around some positions. @param {Position[]} positions @returns {[Position, Position]} */
export function boxAround(positions) {
  /** @param {number} middle @returns {[Position, Position]} */
  const centredOn = (middle) => {
    let [west, south, east, north] = [Infinity, MOST_LAT, -Infinity, -MOST_LAT];
    for (const position of positions) {
      const [lon, lat] = beside(position, middle);
      const drawn = Math.max(-MOST_LAT, Math.min(MOST_LAT, lat));
      [west, east] = [Math.min(west, lon), Math.max(east, lon)];
      [south, north] = [Math.min(south, drawn), Math.max(north, drawn)];
    }
    return [
      [west, south],
      [east, north],
    ];
  };
  const width = (/** @type {Position[]} */ [[west], [east]]) => east - west;
  const [plain, turned] = [centredOn(0), centredOn(180)];
  return width(turned) < width(plain) - 1 ? turned : plain;
}

/** @param {MapLibre} map @param {number} near @returns {(position: Position) => Pixel} */
export function projection(map, near = map.getCenter().lng) {
  return (position) => map.project(beside(position, near));
}

/** A test for being on screen, or within a margin in pixels. @param {MapLibre} map @param {number} margin */
export function screenTest(map, margin = 0) {
  const { clientWidth, clientHeight } = map.getContainer();
  const low = map.unproject([-margin, clientHeight + margin]);
  const high = map.unproject([clientWidth + margin, -margin]);
  const middle = (low.lng + high.lng) / 2;
  return (/** @type {Position} */ position) => {
    if (position[1] < low.lat || position[1] > high.lat) return false;
    const [lon] = beside(position, middle);
    return lon >= low.lng && lon <= high.lng;
  };
}
