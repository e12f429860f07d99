import type { AnalysisSettings } from '../analysis/stretch/index.ts';
import type { Database } from '../clickhouse/database.ts';
import { addTo } from '../collections/group-by.ts';
import { assignSessions } from './assign.ts';
import { claimKey } from './claim.ts';
import { Lane } from './lanes.ts';
import { inSlots, inTraces, readStoredSpans, type Slot, type StoredSpan, withoutRepeats } from './stored-spans.ts';
import { readStretches } from './stretch-rows.ts';
import { type Change, Subject } from './subject.ts';
import { precedesSweep, type TraceClaim, TraceSearch, topRank } from './trace-claims.ts';

export interface GatherSettings extends Pick<AnalysisSettings, 'stretches'> {
  session: { idle: number };
}

export interface Gathered {
  subjects: Subject[];
  /** Rows of spans that are also stored, and kept, under another key. */
  strays: StoredSpan[];
}

/** Reads the whole stretches that these changes touch, with every span of their traces, wherever it was stored. */
export async function gather(db: Database, changes: readonly Change[], settings: GatherSettings): Promise<Gathered> {
  const gathering = new Gathering(db, settings);
  for (const change of changes) gathering.addChange(change);
  // Only the traces that changed can have been taken from another session, and they are all in the first round.
  await gathering.round(true);
  while (await gathering.round(false));
  return { subjects: [...gathering.subjects.values()], strays: gathering.strays };
}

class Gathering {
  readonly subjects = new Map<number, Subject>();
  readonly strays: StoredSpan[] = [];
  private readonly db: Database;
  private readonly settings: GatherSettings;
  private readonly wholeTraces = new Set<string>();
  private search = new TraceSearch();

  constructor(db: Database, settings: GatherSettings) {
    this.db = db;
    this.settings = settings;
  }

  addChange({ claim, bucket, traceId }: Change): void {
    const subject = this.subjects.get(claim) ?? new Subject(claim, this.settings.stretches);
    this.subjects.set(claim, subject);
    subject.addChange(bucket);
    if (traceId) this.search.add(traceId, bucket);
  }

  /** Reads the buckets that the subjects want, which may make them want more. Returns whether there were any. */
  async round(findsRivals: boolean): Promise<boolean> {
    const slots = [...this.subjects.values()].flatMap((subject) =>
      subject.takeWanted().map((bucket) => ({ bucket, claim: subject.claim })),
    );
    if (slots.length === 0) return false;
    const [spans, stretches] = await Promise.all([
      readStoredSpans(this.db, inSlots(slots)),
      readStretches(this.db, slots),
    ]);

    const traces = new Map<string, StoredSpan[]>();
    for (const span of spans) {
      if (this.wholeTraces.has(span.traceId)) continue;
      addTo(traces, span.traceId, span);
      this.search.add(span.traceId, span.bucket, span.at);
    }
    for (const row of stretches) {
      this.subjects.get(row.claim)?.addStored(row);
      for (const traceId of row.trace_ids) if (!this.wholeTraces.has(traceId)) this.search.add(traceId, row.bucket);
    }
    const claims = await this.search.run(this.db);
    this.search = new TraceSearch();
    await this.completeTraces(traces, claims);
    if (findsRivals) await this.addRivals(claims);
    for (const [traceId, rows] of traces) this.deliver(traceId, rows);
    return true;
  }

  /** Adds the spans of these traces that were stored outside the slots read. */
  private async completeTraces(traces: Map<string, StoredSpan[]>, claims: Map<string, TraceClaim[]>): Promise<void> {
    const slots: Slot[] = [];
    const scattered = new Set<string>();
    for (const [traceId, ofTrace] of claims) {
      for (const slot of ofTrace) {
        if (this.subjects.get(slot.claim)?.hasRead(slot.bucket)) continue;
        slots.push(slot);
        scattered.add(traceId);
      }
    }
    if (slots.length === 0) return;
    for (const span of await readStoredSpans(this.db, `${inSlots(slots)} AND ${inTraces(scattered)}`)) {
      addTo(traces, span.traceId, span);
    }
  }

  /** A session that had one of these traces before a better id arrived must be written again without it. */
  private async addRivals(claims: Map<string, TraceClaim[]>): Promise<void> {
    const suspects: Change[] = [];
    const rivals: Change[] = [];
    for (const ofTrace of claims.values()) {
      const others = ofTrace.filter(({ claim }) => !this.subjects.has(claim));
      if (others.length === 0) continue;
      const rank = topRank(ofTrace);
      const namedAt = ofTrace.reduce(
        (first, top) => (top.rank === rank ? Math.min(first, top.written) : first),
        Infinity,
      );
      const buckets = new Set(ofTrace.map((slot) => slot.bucket));
      for (const other of others) {
        // A frozen process may yet write the rows that it made before, so they are overruled in advance.
        const mayHaveClosed =
          other.rank < rank &&
          other.lane !== Lane.imported &&
          !precedesSweep(namedAt, other.at, this.settings.session.idle);
        for (const bucket of buckets)
          (mayHaveClosed ? rivals : suspects).push({ claim: other.claim, bucket, traceId: '' });
      }
    }
    const stored = await readStretches(this.db, suspects);
    for (const { claim, bucket } of [...rivals, ...stored]) this.addChange({ claim, bucket, traceId: '' });
  }

  private deliver(traceId: string, rows: readonly StoredSpan[]): void {
    this.wholeTraces.add(traceId);
    const { spans, strays } = withoutRepeats(rows);
    for (const stray of strays) this.strays.push(stray);
    for (const span of spans) this.subjects.get(span.claim)?.addNamingSpan(span);
    if (spans.length === 0) return;
    for (const [sessionId, owned] of assignSessions(spans))
      this.subjects.get(claimKey(sessionId))?.addSpans(sessionId, owned);
  }
}
