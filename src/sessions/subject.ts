import type { AnalysisSettings } from '../analysis/stretch/index.ts';
import { BUCKET_MS, bucketOf, claimOf } from './claim.ts';
import type { StoredSpan } from './stored-spans.ts';
import type { StoredStretch } from './stretch-rows.ts';

/** A part of a session that must be analysed again. */
export interface Change {
  claim: number;
  bucket: number;
  /** A trace of the session that may have no span under the session's own claim in that bucket; else `''`. */
  traceId: string;
}

/** What has been gathered for one claim: the stretches around its changes, and nothing of its other history. */
export class Subject {
  readonly claim: number;
  readonly changed = new Set<number>();
  /** Its spans by session id. There is one id, unless two share a hash. */
  readonly spans = new Map<string, StoredSpan[]>();
  readonly stored: StoredStretch[] = [];
  /** Spans from before this time belong to stretches that a cut has already ended. */
  floorMs = 0;
  /** When the last span of its traces expires, in seconds. */
  lastExpiry = 0;

  private readonly limits: AnalysisSettings['stretches'];
  private readonly read = new Set<number>();
  private readonly wanted = new Set<number>();
  private firstChange = Number.POSITIVE_INFINITY;

  constructor(claim: number, limits: AnalysisSettings['stretches']) {
    this.claim = claim;
    this.limits = limits;
  }

  addChange(bucket: number): void {
    this.changed.add(bucket);
    this.firstChange = Math.min(this.firstChange, bucket);
    this.wantAround(bucket * BUCKET_MS, (bucket + 2) * BUCKET_MS - 1);
  }

  addSpans(sessionId: string, spans: readonly StoredSpan[]): void {
    const known = this.spans.get(sessionId) ?? [];
    this.spans.set(sessionId, known);
    for (const span of spans) {
      known.push(span);
      this.lastExpiry = Math.max(this.lastExpiry, span.expires);
      const isNearChange = this.changed.has(span.bucket) && bucketOf(span.endMs) <= span.bucket + 1;
      if (!isNearChange) this.wantAround(span.startMs, Math.min(span.endMs, span.startMs + this.limits.maxDuration));
    }
  }

  /** A session that turns out to own none of the spans that name it is written as empty. */
  addNamingSpan(span: StoredSpan): void {
    this.lastExpiry = Math.max(this.lastExpiry, span.expires);
    if (this.spans.size === 0) this.spans.set(claimOf(span).sessionId, []);
  }

  addStored(row: StoredStretch): void {
    this.stored.push(row);
    this.want(row.first_bucket, row.last_bucket);
    const isBeforeChanges = row.cut_time < this.firstChange * BUCKET_MS - this.limits.gap;
    if (isBeforeChanges) this.floorMs = Math.max(this.floorMs, row.cut_time);
  }

  hasRead(bucket: number): boolean {
    return this.read.has(bucket);
  }

  /** The buckets that must be read next, which are then taken as read. */
  takeWanted(): number[] {
    const buckets = [...this.wanted].filter((bucket) => bucket >= bucketOf(this.floorMs));
    this.wanted.clear();
    for (const bucket of buckets) this.read.add(bucket);
    return buckets;
  }

  /** Any span within the gap of these times may be in the same stretch. */
  private wantAround(startMs: number, endMs: number): void {
    this.want(bucketOf(startMs - this.limits.gap), bucketOf(endMs + this.limits.gap));
  }

  private want(first: number, last: number): void {
    for (let bucket = first; bucket <= last; bucket++) if (!this.read.has(bucket)) this.wanted.add(bucket);
  }
}
