import { clusterIntents } from '../analysis/clusters/index.ts';
import { textModel } from '../text-model/index.ts';
import {
  hasUnseenTasks,
  keepLoneTasks,
  readClusters,
  renewMembers,
  unassignedIntents,
  writeClustering,
} from './clusters-store.ts';
import type { DerivedTable } from './derived-table.ts';

/** Enough to show which goals there are, and few enough to keep the event loop busy for well under a second. */
const INTENTS_PER_PAGE = 10_000;

export const intentClusters: DerivedTable = {
  name: 'intent_clusters',
  async refresh(db, changed, settings) {
    await renewMembers(db, changed);
    // Lone intents are only tried again beside new ones, so that importing a file twice changes nothing.
    if (!(await hasUnseenTasks(db, changed))) return;
    const clusters = new Map((await readClusters(db)).map((cluster) => [cluster.id, cluster]));
    for await (const page of unassignedIntents(db, changed, INTENTS_PER_PAGE)) {
      const clustering = clusterIntents(page, [...clusters.values()], textModel().vocabulary, settings.clusters);
      await writeClustering(db, clustering, page);
      for (const cluster of clustering.changed) clusters.set(cluster.id, cluster);
    }
    await keepLoneTasks(db, changed);
  },
};
