import type { Database } from '../../clickhouse/database.ts';
import { groupBy } from '../../collections/group-by.ts';
import type { Settings } from '../../config/settings.ts';
import { bucketOf, DAY_MS } from '../../sessions/claim.ts';
import { Lane } from '../../sessions/lanes.ts';
import { cutIntoPieces } from '../../sessions/pieces.ts';
import { readRawSpans } from '../../sessions/raw-spans.ts';
import { storeAndClose } from '../batch.ts';
import { counted, withProgress } from '../progress.ts';
import { withStore } from '../with-store.ts';

const PIECE_SPANS = 10_000;

/** Stored spans go in again the way that they first did, and keep their expiry. */
export function reprocess(settings: Settings, { from = 0, to }: { from?: number; to?: number }): Promise<void> {
  if (to !== undefined && to < from) throw new Error('--to is before --from');
  return withStore(settings, async ({ db }) => {
    const { pieces, total } = await piecesOf(db, bucketOf(from), to === undefined ? 2 ** 32 : bucketOf(to + DAY_MS));
    const { spans, sessions } = await storeAndClose(db, settings, (put) =>
      withProgress('Reading', total, async (advance) => {
        for (const piece of pieces) {
          for (const [expires, raw] of groupBy(await readRawSpans(db, piece), (span) => span.expires)) {
            await put(raw.length, (writer) => writer.addSpans(raw, Lane.imported, Date.now(), expires));
            advance(raw.length);
          }
        }
      }),
    );
    process.stdout.write(`Reprocessed ${counted(spans, 'span')} in ${counted(sessions, 'session')}.\n`);
  });
}

/** Conditions that cut the buckets from `first` to before `end` into ranges of the primary key that fit in memory. */
async function piecesOf(db: Database, first: number, end: number): Promise<{ pieces: string[]; total: number }> {
  const buckets = await db.rows<{ bucket: number; rows: number }>(
    'SELECT bucket, count() AS rows FROM span_rows WHERE bucket >= {first:UInt64} AND bucket < {end:UInt64} GROUP BY bucket ORDER BY bucket',
    { first, end },
  );
  return { pieces: cutIntoPieces(buckets, PIECE_SPANS), total: buckets.reduce((sum, { rows }) => sum + rows, 0) };
}
