// Shows the `data-tip` of whatever has the pointer or the keyboard's focus.

import { byId } from "./dom.js";

const MARGIN = 8;

export function startTooltips() {
  const tip = byId("tip");
  /** @type {Element | null} */
  let owner = null;

  function hide() {
    owner?.removeAttribute("aria-describedby");
    owner = null;
    tip.hidePopover();
  }

  /** @param {Event} event */
  function show(event) {
    const target = /** @type {Element} */ (event.target).closest("[data-tip]");
    if (target === owner) return;
    hide();
    if (!target || (event.type === "focusin" && !target.matches(":focus-visible"))) return;
    owner = target;
    owner.setAttribute("aria-describedby", tip.id);
    tip.textContent = target.getAttribute("data-tip");
    tip.showPopover();
    const box = target.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = tip;
    const left = Math.min(box.left + (box.width - width) / 2, innerWidth - width - MARGIN);
    const fitsBelow = box.bottom + height + 2 * MARGIN < innerHeight;
    tip.style.left = `${Math.max(left, MARGIN)}px`;
    tip.style.top = `${fitsBelow ? box.bottom + MARGIN : box.top - height - MARGIN}px`;
  }

  document.addEventListener("pointerover", show);
  document.addEventListener("focusin", show);
  for (const type of ["focusout", "pointerdown", "keydown"]) document.addEventListener(type, hide);
}
