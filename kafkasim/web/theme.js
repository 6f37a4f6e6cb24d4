// Light or dark: the system's choice, until the viewer makes their own.

import { readPalette } from "./canvas/palette.js";
import { redraw } from "./store.js";

const CHOICE = "kafkasim-theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  const theme = localStorage.getItem(CHOICE) ?? (systemDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  readPalette();
  redraw();
}

export function toggleTheme() {
  const dark = document.documentElement.dataset.theme === "dark";
  localStorage.setItem(CHOICE, dark ? "light" : "dark");
  applyTheme();
}

systemDark.addEventListener("change", applyTheme);
