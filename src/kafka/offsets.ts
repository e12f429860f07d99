import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 1000;

/** Commits offsets in the order that their records were taken, many at a time. */
export function trackOffsets(commit: (stored: Map<number, number>) => Promise<void>) {
  let stored = new Map<number, number>();
  let storing: Promise<unknown> = Promise.resolve();
  let committing: Promise<void> | undefined;
  let generation = 0;

  async function commitStored(): Promise<void> {
    await sleep(1);
    const [offsets, taken] = [stored, generation];
    stored = new Map();
    try {
      if (offsets.size > 0) await commit(offsets);
    } catch {
      // A lane counts as read to its end only once that is committed, so this is tried until it is.
      if (taken === generation) stored = new Map([...offsets, ...stored]);
      await sleep(RETRY_MS, undefined, { ref: false });
    }
    committing = stored.size > 0 ? commitStored() : undefined;
  }

  return {
    commitAfter(written: Promise<void>, partition: number, offset: number): void {
      const taken = generation;
      storing = Promise.all([storing, written]).then(() => {
        if (taken !== generation) return;
        stored.set(partition, offset);
        committing ??= commitStored();
      });
    },
    /** Kafka would take an offset from before a rebalance, and move a partition's new owner back to it. */
    forget(): void {
      generation++;
      stored.clear();
    },
    async settled(): Promise<void> {
      await storing;
      await committing;
      await committing;
    },
  };
}
