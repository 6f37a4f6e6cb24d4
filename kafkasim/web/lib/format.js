// Numbers, times and names, as people read them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => whole.format(value);

/** @param {number} value */
export const short = (value) => brief.format(value);

/**
 * @param {number} amount
 * @param {string} noun
 */
export const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 1 ? `${short(seconds * 1000)} ms` : `${short(seconds)} s`;
}

/** @param {number} seconds */
export function clockTime(seconds) {
  const tenths = Math.floor(Math.max(seconds, 0) * 10 + 1e-6);
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  const minutes = Math.floor(tenths / 600);
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

/** @param {number} size */
export function bytes(size) {
  const rounded = Number(size.toPrecision(3)); // As it is shown, so 999.6 kB is 1 MB.
  const power = Math.min(Math.floor(Math.log10(rounded || 1) / 3), 4);
  return `${short(size / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {string} name An identifier such as `slow_network`. */
export const words = (name) => name.replace(/[_-]/g, " ");

/**
 * @param {(string | number)[]} items
 * @param {number} [most]
 */
export function listing(items, most = 6) {
  const more = items.length > most ? ` and ${count(items.length - most)} more` : "";
  return items.slice(0, most).join(", ") + more;
}

/** @param {string} key A binary one, such as a commit's, has bytes that no font can draw. */
export const legible = (key) => key.replace(/[\p{Cc}\uFFFD]+/gu, "·");

/** @param {string} partition */
export const topicOf = (partition) => partition.slice(0, partition.lastIndexOf("/"));

/** @param {number | string} id */
export const brokerName = (id) => `broker-${id}`;

/** @param {string} name */
export const brokerId = (name) => Number(name.slice("broker-".length));
