// The style sheet's colours, for canvases.

const KEY_COLOURS = 8;

export const palette = {
  ink: "",
  muted: "",
  line: "",
  surface: "",
  accent: "",
  danger: "",
  warn: "",
  good: "",
  "on-key": "",
  "no-key": "",
  font: "",
};
/** @type {string[]} */
let keyColours = [];

export function readPalette() {
  const style = getComputedStyle(document.documentElement);
  for (const name in palette) Reflect.set(palette, name, style.getPropertyValue(`--${name}`));
  keyColours = Array.from({ length: KEY_COLOURS }, (_, n) => style.getPropertyValue(`--key-${n}`));
}

/** @param {string | null | undefined} key */
export function colourOf(key) {
  if (key == null) return palette["no-key"];
  let hash = 0;
  // Neighbours such as key-1 and key-2 get different colours. Long keys arrive cut short.
  for (const character of key.slice(0, 16)) hash = (hash * 31 + character.charCodeAt(0)) % 65521;
  return keyColours[hash % KEY_COLOURS];
}

/**
 * Sizes a canvas for the screen's density, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 */
export function freshContext(canvas, { width, height }) {
  const [wide, high] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== wide || canvas.height !== high)
    Object.assign(canvas, { width: wide, height: high });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.textAlign = "center";
  context.textBaseline = "middle";
  return context;
}
