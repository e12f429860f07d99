// Usage: tsx training/train.ts [--emotions FILE] [NETWORK...]
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { CATEGORIES } from '../src/analysis/text/categories.ts';
import { NETWORK_NAMES, type NetworkName } from '../src/analysis/text/model.ts';
import { SIGNAL_CLASSES } from '../src/analysis/text/signals.ts';
import { networkFile, TABLE_HEADER_BYTES } from '../src/text-model/assets.ts';
import { boundaryExamples, categoryExamples, emotionExample, failureExamples, signalExamples } from './examples.ts';
import { type Example, fit, type Recipe } from './fit.ts';
import { Random } from './random.ts';

const { values, positionals } = parseArgs({ options: { emotions: { type: 'string' } }, allowPositionals: true });

const PLANS: Record<NetworkName, Recipe & { compose: (random: Random) => Example[]; rounds: number }> = {
  boundary: {
    compose: boundaryExamples,
    rounds: 20_000,
    classes: 2,
    cueRows: 2 ** 14,
    dropout: 0.3,
    cueRate: 0.0007,
    measureRate: 0.01,
    steps: 400_000,
  },
  signal: {
    compose: signalExamples,
    rounds: 120_000,
    classes: SIGNAL_CLASSES.length,
    cueRows: 2 ** 16,
    dropout: 0.25,
    cueRate: 0.005,
    measureRate: 0.05,
    steps: 800_000,
  },
  failure: {
    compose: failureExamples,
    rounds: 10_000,
    classes: 2,
    cueRows: 2 ** 13,
    dropout: 0.2,
    cueRate: 0.01,
    measureRate: 0,
    steps: 60_000,
  },
  category: {
    compose: categoryExamples,
    rounds: 15_000,
    classes: CATEGORIES.length,
    cueRows: 2 ** 14,
    dropout: 0.35,
    cueRate: 0.004,
    measureRate: 0.02,
    steps: 250_000,
  },
};

function emotionExamples(file: string): Example[] {
  const rows = readFileSync(file, 'utf8').trim().split('\n');
  return rows.map((row) => JSON.parse(row)).map(({ text, label }) => emotionExample(text, label));
}

function encode(table: Float32Array): Buffer {
  const scale = table.reduce((largest, weight) => Math.max(largest, Math.abs(weight)), 0) / 127;
  const bytes = Buffer.alloc(TABLE_HEADER_BYTES + table.length);
  bytes.writeUInt32LE(table.length, 0);
  bytes.writeFloatLE(scale, 4);
  for (const [at, weight] of table.entries()) bytes.writeInt8(Math.round(weight / scale), TABLE_HEADER_BYTES + at);
  return bytes;
}

for (const name of NETWORK_NAMES.filter((name) => positionals.length === 0 || positionals.includes(name))) {
  const random = new Random(1);
  const plan = PLANS[name];
  const composed = Array.from({ length: plan.rounds }, () => plan.compose(random)).flat();
  // Shown twice, to hold their own beside the far more numerous composed messages.
  const outside = name === 'signal' && values.emotions ? emotionExamples(values.emotions) : [];
  const { cues, measures, classes } = fit(composed.concat(outside, outside), plan, random);
  writeFileSync(networkFile(name), Buffer.concat([cues, measures, classes].map(encode)));
}
