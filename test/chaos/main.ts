import { Command, Option } from 'commander';
import { printTable, writeJson } from '../../benchmarks/harness/report.ts';
import { withCleanup } from '../../benchmarks/harness/scratch.ts';
import { sum } from '../../benchmarks/harness/statistics.ts';
import { startKafka } from '../support/kafka.ts';
import { buildCommittingEarly } from './broken-build.ts';
import { type ChaosPlan, type Outcome, runChaos } from './driver.ts';
import { embeddedRig } from './embedded-rig.ts';
import { kafkaRig } from './kafka-rig.ts';

const EMBEDDED_SHARE = 0.15;
const DRAIN_LIMIT_SECONDS = 10;

const options = new Command('npm run chaos --')
  .description('Injects faults into a real deployment, and compares its tables with those of a clean run.')
  .option('--seed <number>', 'fixes the traffic and the faults', Number, 1)
  .option('--faults <count>', 'at least this many, and each kind at least once', Number, 200)
  .option('--spans <count>', 'how many spans to send', Number, 1_000_000)
  .addOption(new Option('--mode <name>', 'only this deployment').choices(['kafka', 'embedded']))
  .option('--only <text>', 'only the faults with this in their names')
  .option('--break-commit-order', 'run a copy that commits before it stores, to see the comparison fail')
  .option('--json <file>', 'also write the outcome to a file')
  .parse()
  .opts<{
    seed: number;
    faults: number;
    spans: number;
    mode?: string;
    only?: string;
    breakCommitOrder?: boolean;
    json?: string;
  }>();

function run(rig: ChaosPlan['rig'], shareOfBoth: number): Promise<Outcome> {
  const share = options.mode ? 1 : shareOfBoth;
  let count = 0;
  return runChaos({
    rig,
    seed: options.seed,
    spans: options.spans * share,
    faults: options.faults * share,
    wanted: (name) => name.includes(options.only ?? ''),
    onFault: (name, seconds) => console.error(`${String(++count).padStart(4)} ${name} (${seconds.toFixed(1)} s)`),
  });
}

function report(mode: string, outcome: Outcome): void {
  const { spans, injected, retries, slowestDrainSeconds, problems, tables } = outcome;
  console.log(`\n${mode}: ${sum(Object.values(injected))} faults over ${spans} spans, with ${retries} retries\n`);
  printTable(['Fault', 'Times'], Object.entries(injected));
  printTable(
    ['Table', 'Rows', 'Lost', 'Doubled', 'Changed'],
    tables.map(({ table, rows, lost, doubled, changed }) => [table, rows, lost, doubled, changed]),
  );
  console.log(`The slowest exit after SIGTERM took ${slowestDrainSeconds.toFixed(1)} s.`);
  for (const problem of problems) console.log(problem);
  for (const { table, example } of tables) if (example) console.log(`A row of ${table}:`, JSON.stringify(example));
  const differences = sum(tables.map(({ lost, doubled, changed }) => lost + doubled + changed));
  if (differences + problems.length > 0 || slowestDrainSeconds > DRAIN_LIMIT_SECONDS) process.exitCode = 1;
  outcomes[mode] = outcome;
  writeJson(options.json, { seed: options.seed, ...outcomes });
}

const outcomes: Record<string, Outcome> = {};
if (options.mode !== 'embedded') {
  await withCleanup(async (defer) => {
    const cluster = await startKafka({ brokers: 3 });
    defer(cluster.stop);
    const bin = options.breakCommitOrder ? buildCommittingEarly(defer) : undefined;
    report('kafka', await run((bench) => kafkaRig(bench, cluster, bin), 1 - EMBEDDED_SHARE));
  });
}
if (options.mode !== 'kafka') report('embedded', await run(embeddedRig, EMBEDDED_SHARE));
console.log(process.exitCode ? '\nFAILED' : '\nPassed: nothing lost, doubled or changed.');
