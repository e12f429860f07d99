import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { buildCollector } from '../collector/build.ts';
import { printTable, writeJson } from '../harness/report.ts';
import { withCleanup } from '../harness/scratch.ts';
import { WORKLOADS, type WorkloadName } from '../traffic/workloads.ts';
import { startBroker } from './broker.ts';
import { collectorSide } from './collector-side.ts';
import { type Cost, measureCost } from './cost.ts';
import { type Latency, measureLatency } from './latency.ts';
import { measureOpenSessions, type OpenSessions } from './open-sessions.ts';
import type { Side } from './side.ts';
import { spanfoldSide } from './spanfold-side.ts';
import { printCost, printLatency } from './tables.ts';
import { prepareRequests } from './trial.ts';

const MEASURES = ['cost', 'latency', 'open-sessions'];
const QUICK_SPANS = 400_000;

const options = new Command('npm run bench --')
  .description(
    'Runs spanfold and the OpenTelemetry Collector in turn on the same requests. Needs Linux, Java, Maven and Go.',
  )
  .option('--quick', 'the cost of the headline workload, once, at a smaller size')
  .option('--json <file>', 'also write the figures to a file')
  .addOption(new Option('--measure <names...>', 'only these measures').choices(MEASURES))
  .addOption(new Option('--workload <names...>', 'only the cost of these').choices(Object.keys(WORKLOADS)))
  .addOption(new Option('--side <name>', 'only this side').choices(['collector', 'spanfold']))
  .option('--spans <count>', 'how many spans to measure, or sessions to open', Number)
  .option('--rate <count>', 'spans a second to offer while cost is measured', Number)
  .option('--runs <count>', 'how many times to measure each cost (default: 3)', Number)
  .option('--profile <folder>', "keep CPU profiles of spanfold's processes, which slows them")
  .option('--set <NAME=VALUE...>', 'environment variables for spanfold, to try a setting')
  .parse()
  .opts<{
    quick?: boolean;
    json?: string;
    measure?: string[];
    workload?: WorkloadName[];
    side?: string;
    spans?: number;
    rate?: number;
    runs?: number;
    profile?: string;
    set?: string[];
  }>();

const measures = options.measure ?? (options.quick || options.workload ? ['cost'] : MEASURES);
const workloads = options.workload ?? (options.quick ? ['agent' as const] : (Object.keys(WORKLOADS) as WorkloadName[]));
const ours = {
  profile: options.profile && resolve(options.profile),
  settings: Object.fromEntries((options.set ?? []).map((pair) => pair.split(/=(.*)/s, 2))),
};
const sides: Record<string, Side> = {
  ...(options.side !== 'spanfold' && { collector: collectorSide }),
  ...(options.side !== 'collector' && { spanfold: spanfoldSide(ours) }),
};

function requestsOf(name: WorkloadName) {
  const { spans } = WORKLOADS[name];
  console.error(`Encoding the ${name} workload`);
  const share = options.quick ? QUICK_SPANS / WORKLOADS.agent.spans : 1;
  return prepareRequests(WORKLOADS[name], options.spans ?? spans * share);
}

if (sides.collector) buildCollector();
await withCleanup(async (defer) => {
  const broker = await startBroker(defer);
  const cost: Record<string, Cost> = {};
  const latency: Record<string, Latency> = {};
  let openSessions: OpenSessions | undefined;
  // After each measure, so that a long run that is cut short leaves what it has.
  const save = () =>
    writeJson(options.json, {
      collector_cpu_ratio: cost.agent?.collector_cpu_ratio,
      collector_disk_ratio: cost.agent?.collector_disk_ratio,
      workloads: cost,
      latency,
      open_sessions: openSessions,
    });

  for (const name of measures.includes('cost') ? workloads : []) {
    const rate = options.rate ?? WORKLOADS[name].rate;
    const runs = options.runs ?? (options.quick ? 1 : 3);
    cost[name] = await measureCost(broker, { sides, requests: requestsOf(name), rate, runs });
    printCost(name, cost[name]);
    save();
  }

  if (measures.includes('latency')) {
    const requests = requestsOf('agent');
    const modes = { ...sides, ...(sides.spanfold && { embedded: spanfoldSide({ ...ours, embedded: true }) }) };
    for (const [name, side] of Object.entries(modes)) latency[name] = await measureLatency(broker, side, requests);
    printLatency(latency);
    save();
  }

  if (measures.includes('open-sessions') && sides.spanfold) {
    openSessions = await measureOpenSessions(broker, sides.spanfold, options.spans ?? 1_000_000);
    printTable(['Open sessions', 'Processor MB', 'Peak MB'], [Object.values(openSessions)]);
    save();
  }
});
