/** @import { Tile } from "./types.js" */
import { make } from "./dom.js";

/**
 * @param {Tile} tile
 * @param {string} caption
 * @param {() => void} onclick
 */
export const tileButton = ({ thumbnail_url, path }, caption, onclick) =>
  make(
    "button",
    { type: "button", onclick },
    make("img", { loading: "lazy", src: thumbnail_url, alt: path, draggable: false }),
    make("span", { hidden: !caption }, caption),
  );

/** @param {Tile[]} tiles */
export const thumbnails = (tiles) =>
  tiles.map(({ thumbnail_url: src, path: alt }) => make("img", { src, alt }));

/**
 * Where an arrow key leads in a grid of tiles.
 * @param {HTMLElement} grid
 * @param {number} from
 * @param {string} key
 * @returns {number | undefined} nothing for any other key
 */
export function stepInGrid(grid, from, key) {
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  return step && Math.max(0, Math.min(from + step, grid.children.length - 1));
}
