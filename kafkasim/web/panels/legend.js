// What the marks on a log mean.

import { h } from "../lib/dom.js";
import { term } from "../terms.js";

/** @param {string} density */
export function legend(density) {
  if (density === "overview") {
    return [
      h("span.bar", null, h("i.leader"), term("leader", "leaders")),
      h("span.bar", null, h("i.follower"), term("follower", "followers in sync")),
      h("span.bar", null, h("i.unwell"), term("out of sync", "out of sync or offline")),
    ];
  }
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
    density === "detail" && [
      h("span", null, h("i.mark", null, "A"), term("position")),
      h("span", null, h("i.mark.hollow", null, "A✓"), term("commit")),
    ],
  ];
}
