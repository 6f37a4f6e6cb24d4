// How long things take on the screen. With reduced motion, nothing moves and nothing waits.

const HOP_MS = 520;
const reduced = matchMedia("(prefers-reduced-motion: reduce)");

export const hopTime = () => (reduced.matches ? 0 : HOP_MS);
