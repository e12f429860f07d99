import { groupBy } from '../../collections/group-by.ts';
import { dot, zeroVector } from '../text/vectors.ts';
import type { Vocabulary } from '../text/vocabulary.ts';
import { aim, type Cluster, commonPart, Group } from './group.ts';
import { intentVector } from './intent-vector.ts';
import { NearestIndex } from './nearest.ts';
import type { ClusterSettings } from './settings.ts';

/** An intent that has no cluster yet, and how many tasks have it. */
export interface Intent {
  key: string;
  text: string;
  tasks: number;
}

interface Assignment {
  key: string;
  clusterId: string;
  /** The similarity to the cluster's centre. The most typical intent becomes the label. */
  typicality: number;
}

export interface Clustering {
  assignments: Assignment[];
  /** The clusters that are new or have grown. */
  changed: Cluster[];
}

interface Point {
  intent: Intent;
  vector: Float32Array;
  direction: Float32Array;
  group: Group | undefined;
}

const REFINEMENTS = 3;
/** Two centres are one goal when they are this far along from the similarity setting to being identical. */
const MERGING_POINT = 0.55;
/** Drafts that lone intents may open beyond the limit on clusters. It bounds the cost of an intent that is like no other. */
const SPARE_DRAFTS = 1000;

/** Each intent joins the nearest group, or opens a draft. */
function gather(points: Point[], stored: Group[], common: Float32Array, settings: ClusterSettings): void {
  const capacity = stored.length + (stored.length < settings.maxClusters ? SPARE_DRAFTS : 0);
  const index = new NearestIndex<Group>(capacity);
  for (const group of stored) index.put(group);
  for (const point of points) {
    const nearest = index.nearest(point.direction, settings.similarity)?.item;
    point.group = nearest ?? (index.items.length < capacity ? new Group() : undefined);
    if (point.group && !point.group.stored) index.put(point.group.add(point.vector, 1, point.intent.tasks).aim(common));
  }
}

/** The stored groups, and the drafts that are large enough and differ from every larger group. */
function consolidate(points: Point[], stored: Group[], common: Float32Array, settings: ClusterSettings) {
  const drafts: Group[] = [];
  for (const [group, members] of groupBy(points, (point) => point.group)) {
    if (!group || group.stored) continue;
    const draft = new Group();
    for (const { vector, intent } of members) draft.add(vector, 1, intent.tasks);
    if (draft.tasks >= settings.minTasks) drafts.push(draft.aim(common));
  }
  const index = new NearestIndex<Group>(stored.length + drafts.length);
  for (const group of stored) index.put(group);
  const sameGoal = settings.similarity + (1 - settings.similarity) * MERGING_POINT;
  for (const draft of drafts.sort((a, b) => b.tasks - a.tasks)) {
    const twin = index.nearest(draft.direction, sameGoal)?.item;
    if (!twin && index.items.length < settings.maxClusters) index.put(draft);
    else if (twin && !twin.stored) index.put(twin.add(draft.sum, draft.size, draft.tasks).aim(common));
  }
  return index;
}

function settle(points: Point[], takenIds: Set<string>, common: Float32Array, settings: ClusterSettings): Clustering {
  const clustering: Clustering = { assignments: [], changed: [] };
  for (const [group, members] of groupBy(points, (point) => point.group)) {
    const final = new Group(group?.stored);
    for (const { vector, intent } of members) final.add(vector, 1, intent.tasks);
    if (!group || (!group.stored && final.tasks < settings.minTasks)) continue;
    // A cluster is named after one of its first intents, which may come back after its own assignment has expired.
    const clusterId = group.stored?.id ?? members.find(({ intent }) => !takenIds.has(intent.key))?.intent.key;
    if (clusterId === undefined) continue;
    clustering.changed.push({ id: clusterId, size: final.size, sum: final.sum });
    const centre = final.aim(common).direction;
    for (const { intent, direction } of members) {
      clustering.assignments.push({ key: intent.key, clusterId, typicality: dot(direction, centre) });
    }
  }
  return clustering;
}

/**
 * Assigns intents to the stored clusters and to new ones. A stored cluster only ever grows: it is never split, merged
 * or renamed. An intent that is like no other gets no assignment, and can be offered again with later ones.
 */
export function clusterIntents(
  intents: readonly Intent[],
  clusters: readonly Cluster[],
  vocabulary: Vocabulary,
  settings: ClusterSettings,
): Clustering {
  const points = intents.map(
    (intent): Point => ({
      intent,
      vector: intentVector(intent.text, vocabulary),
      direction: zeroVector(),
      group: undefined,
    }),
  );
  const common = commonPart(
    clusters,
    points.map(({ vector }) => vector),
  );
  for (const { direction, vector } of points) aim(direction, vector, 1, common);
  const stored = clusters.map((cluster) => new Group(cluster).aim(common));

  gather(points, stored, common, settings);
  const unsettled = points.filter((point) => !point.group?.stored);
  for (let round = 0; round < REFINEMENTS; round++) {
    const index = consolidate(unsettled, stored, common, settings);
    for (const point of unsettled) point.group = index.nearest(point.direction, settings.similarity)?.item;
  }
  return settle(points, new Set(clusters.map(({ id }) => id)), common, settings);
}
