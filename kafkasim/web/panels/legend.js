// What the marks on a log mean.

import { h } from "../lib/dom.js";
import { term } from "../terms.js";

export function legend() {
  return [
    h("span", null, h("i.sample-record", null, "7"), term("offset"), "coloured by", term("key")),
    h(
      "span",
      null,
      h("i.sample-record.hollow", null, "8"),
      term("ISR", "not yet on the whole ISR"),
    ),
    h("span", null, h("i.sample-watermark"), term("high watermark")),
    h("span", null, h("i.sample-segment"), term("segment")),
    h("span", null, h("i.mark", null, "A"), term("position")),
    h("span", null, h("i.mark.hollow", null, "A✓"), term("commit")),
  ];
}
