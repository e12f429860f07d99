import { expect, test } from 'vitest';
import { clusterIntents } from '../../src/analysis/clusters/index.ts';
import { intentVector } from '../../src/analysis/clusters/intent-vector.ts';
import { NearestIndex } from '../../src/analysis/clusters/nearest.ts';
import { clusterSettings } from '../../src/analysis/clusters/settings.ts';
import { dot } from '../../src/analysis/text/vectors.ts';
import { groupBy } from '../../src/collections/group-by.ts';
import { textModel } from '../../src/text-model/index.ts';
import { goalsByProduct } from '../../training/corpus.ts';
import { FLIGHTS, LONE, PASSWORDS } from './intents.ts';

const { vocabulary } = textModel();

function cluster(texts, { stored = [], tasks = 1, ...settings } = {}) {
  const intents = texts.map((text) => ({ key: text, text, tasks }));
  const { assignments, changed } = clusterIntents(intents, stored, vocabulary, clusterSettings.parse(settings));
  const groups = [...groupBy(assignments, (assignment) => assignment.clusterId).values()];
  return { assignments, changed, groups: groups.map((members) => members.map(({ key }) => key)) };
}

test('intents that share a goal are grouped, and one like no other is left alone', () => {
  expect(cluster([...PASSWORDS, LONE, ...FLIGHTS]).groups).toEqual([PASSWORDS, FLIGHTS]);
});

test('one intent is a cluster once enough tasks have it, even without words', () => {
  expect(cluster([LONE, '???', '👍'], { tasks: 2 }).groups).toEqual([[LONE], ['???'], ['👍']]);
  expect(cluster([LONE], { tasks: 2, minTasks: 3 }).groups).toEqual([]);
});

test('a later intent joins the stored cluster under its id', () => {
  const [passwords] = cluster(PASSWORDS).changed;
  const { assignments, changed } = cluster(['password reset please'], { stored: [passwords] });
  expect(assignments).toMatchObject([{ clusterId: passwords.id }]);
  expect(changed).toMatchObject([{ id: passwords.id, size: 4 }]);
});

test('at the limit, intents join the existing clusters and open no more', () => {
  const stored = cluster(PASSWORDS).changed;
  expect(cluster([...FLIGHTS, 'lost password'], { stored, maxClusters: 1 }).groups).toEqual([['lost password']]);
  expect(cluster([...PASSWORDS, ...FLIGHTS], { maxClusters: 1 }).groups).toHaveLength(1);
});

test('where all intents are close wordings of one goal, their small differences do not divide them', () => {
  const ways = ['where is', 'I want to know where is', 'help me find', 'what happened to', 'please check on'];
  const texts = Array.from({ length: 2000 }, (_, index) => `${ways[index % ways.length]} my order A-${index}`);
  expect(cluster(texts).groups.map((members) => members.length)).toEqual([2000]);
});

test('the search by signs nearly always finds what a full search does', () => {
  const goals = goalsByProduct.flat();
  const items = goals.map(({ turns }) => ({ direction: intentVector(turns[0].user, vocabulary) }));
  const index = new NearestIndex(items.length);
  for (const item of items) index.put(item);
  const agreements = goals.flatMap(({ turns }) => {
    const direction = intentVector(`${turns[0].reply} ${turns.at(-1).user}`, vocabulary);
    const best = Math.max(...items.map((item) => dot(item.direction, direction)));
    return best > 0.5 ? index.nearest(direction, 0.5)?.similarity === best : [];
  });
  expect(agreements.length).toBeGreaterThan(100);
  expect(agreements.filter(Boolean).length / agreements.length).toBeGreaterThan(0.9);
});
