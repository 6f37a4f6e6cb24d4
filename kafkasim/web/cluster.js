// Questions about a snapshot that several views ask.

/** @import {Icon} from "./lib/icons.js" */
/** @import {Consumer, Fault, Group, Partition, Report, Snapshot} from "./types.js" */
import { brokerId, words } from "./lib/format.js";

export const CONSOLE_PRODUCER = "console-producer"; // It sends what a person types.

/** @type {Record<string, {label: string, icon: Icon, look: string}>} */
const FAULTS = {
  crash: { label: "crashed", icon: "power", look: "down" },
  stop: { label: "stopped", icon: "power", look: "down" },
  power_loss: { label: "no power", icon: "power", look: "down" },
  wipe_disk: { label: "disk wiped", icon: "power", look: "down" },
  freeze: { label: "frozen", icon: "frozen", look: "frozen" },
  isolate: { label: "cut off", icon: "cut", look: "cut" },
  slow_network: { label: "slow network", icon: "slow", look: "slow" },
  slow_disk: { label: "slow disk", icon: "slow", look: "slow" },
  fail_disk: { label: "disk failed", icon: "warning", look: "failing" },
  fill_disk: { label: "disk filled", icon: "warning", look: "failing" },
  fail_requests: { label: "failing requests", icon: "warning", look: "failing" },
};

/** @param {Fault} fault */
export const lookOf = ({ action }) =>
  FAULTS[action] ?? { label: words(action), icon: "warning", look: "failing" };

/**
 * The nodes on which it is still in force.
 * @param {Fault} fault
 */
export const targetsOf = ({ target, healed }) =>
  [target].flat().filter((node) => !healed?.includes(node));

/** @param {Report} report */
export function sampleOf({ time, records, groups }) {
  const all = Object.values(groups);
  return {
    time,
    acked: records.acked,
    lost: records.lost,
    processed: all.reduce((sum, group) => sum + group.processed, 0),
    lag: all.reduce((sum, group) => sum + group.lag, 0),
  };
}

/**
 * @param {Report} report
 * @param {string} node
 */
export function faultsOn(report, node) {
  return report.faults.filter((fault) => fault.active && targetsOf(fault).includes(node));
}

/**
 * @param {Partition} partition
 * @param {number} broker
 * @returns {"leader" | "follower" | "out of sync" | "offline"}
 */
export function roleOf(partition, broker) {
  if (partition.leader === null) return "offline";
  if (partition.leader === broker) return "leader";
  return partition.isr.includes(broker) ? "follower" : "out of sync";
}

/**
 * @param {Report} report
 * @param {string} broker
 */
export function replicasOn(report, broker) {
  const id = brokerId(broker);
  return Object.entries(report.partitions).filter(([, { replicas }]) => replicas.includes(id));
}

/**
 * The report keeps the totals of clients that have been removed; this leaves them out.
 * @param {Snapshot} snapshot
 */
export function presentProducers({ report, settings }) {
  return Object.entries(report.producers).filter(
    ([name, producer]) => settings.producers[name] || producer.external,
  );
}

/**
 * @param {Snapshot} snapshot
 * @returns {Map<string, [string, Consumer][]>}
 */
export function membersByGroup({ report, settings }) {
  const present = Object.entries(report.consumers).filter(
    ([name, consumer]) => settings.consumers[name] || consumer.external,
  );
  return Map.groupBy(present, ([, consumer]) => consumer.group ?? "");
}

/** @param {Group | undefined} group */
export const isRebalancing = (group) => /Rebalance|Assigning|Reconciling/.test(group?.state ?? "");

/**
 * A short mark for each group, to put on logs: its initial, and a number if that is shared.
 * @param {Report} report
 */
export function groupMarks(report) {
  const marks = new Map();
  const initials = Map.groupBy(Object.keys(report.groups), (name) => [...name][0]?.toUpperCase());
  for (const [initial, names] of initials) {
    for (const [index, name] of names.entries()) {
      marks.set(name, names.length > 1 ? `${initial}${index + 1}` : initial);
    }
  }
  return /** @type {Map<string, string>} */ (marks);
}

/**
 * @param {Snapshot} snapshot
 * @param {"producer" | "consumer"} stem
 */
export function freeName({ report }, stem) {
  let number = 1;
  while (report.producers[`${stem}-${number}`] || report.consumers[`${stem}-${number}`]) number++;
  return `${stem}-${number}`;
}

/** @param {Record<string, string>} config */
export function acksOf(config) {
  const acks = config.acks ?? config["request.required.acks"];
  return acks === "0" || acks === "1" ? acks : "all";
}

/**
 * A processor has a card among the producers and one among the consumers.
 * @param {Snapshot} snapshot
 * @param {string} name
 */
export function isProcessor({ settings }, name) {
  return Object.hasOwn(settings.processors, name);
}

/**
 * A processor's totals, which its instances share.
 * @param {Snapshot} snapshot
 * @param {string} name
 */
export function copiesOf(snapshot, name) {
  if (!isProcessor(snapshot, name)) return undefined;
  const { report } = snapshot;
  return report.processors[
    Object.hasOwn(report.processors, name) ? name : name.replace(/-\d+$/, "")
  ];
}
