import type { Normalise } from '../analysis/normalise.ts';
import { ByteWriter } from '../bytes/byte-writer.ts';
import type { Database } from '../clickhouse/database.ts';
import type { NativeBlock } from '../clickhouse/native-block.ts';
import { decodeRequest } from '../otlp/decode.ts';
import { claimOf } from '../sessions/claim.ts';
import type { RawSpan } from '../spans/raw-span.ts';
import type { Forgotten } from './forgotten.ts';
import { GroupWriter } from './group-writer.ts';
import { createSpanBlock, type SpanRow } from './span-block.ts';

const FULL_BYTES = 32 << 20;

export interface SpanWriterOptions {
  db: Database;
  normalise: Normalise;
  forgotten: Forgotten;
  retentionMs: number;
  lingerMs: number;
  /** Runs each insert, to count it or to try it again. */
  attempt?(insert: () => Promise<void>, spans: number): Promise<void>;
}

interface Group {
  block: NativeBlock<SpanRow>;
  /** For each lane, the earliest arrival in the block. */
  earliest: Map<number, number>;
}

/** The one way into `span_rows`, for live traffic, Kafka records, imports and reprocessing. */
export class SpanWriter {
  private readonly options: SpanWriterOptions;
  private readonly groups: GroupWriter<Group>;
  private readonly spareBlocks: NativeBlock<SpanRow>[] = [];
  private readonly values = new ByteWriter(1 << 20);
  /** For each lane, the time up to which its arrivals may have been swept. */
  private readonly sealed = new Map<number, number>();

  constructor(options: SpanWriterOptions) {
    this.options = options;
    this.groups = new GroupWriter({
      create: () => ({ block: this.spareBlocks.pop() ?? createSpanBlock(), earliest: new Map() }),
      write: (group) => this.insert(group.block),
      isFull: (group) => group.block.byteLength >= FULL_BYTES,
      lingerMs: options.lingerMs,
    });
  }

  /** Resolves when the spans of a cleaned request are stored. Throws at once, storing none, if it cannot be read. */
  addRequest(request: Buffer, lane: number, time: number): Promise<void> {
    this.values.length = 0;
    const expires = Math.min(Math.ceil((time + this.options.retentionMs) / 1000), 2 ** 32 - 1);
    return this.addSpans(decodeRequest(request, this.values), lane, time, expires);
  }

  addSpans(spans: readonly RawSpan[], lane: number, time: number, expires: number): Promise<void> {
    const { normalise, forgotten } = this.options;
    const arrival = { lane, at: Math.max(time, (this.sealed.get(lane) ?? 0) + 1), expires };
    const rows: SpanRow[] = [];
    for (const raw of spans) {
      const span = normalise(raw);
      if (!forgotten.covers(span)) rows.push({ raw, span, claim: claimOf(span), arrival });
    }
    return this.groups.add(({ block, earliest }) => {
      earliest.set(lane, Math.min(arrival.at, earliest.get(lane) ?? arrival.at));
      for (const row of rows) block.add(row);
    });
  }

  /** The latest time, up to `time`, to which all of a lane's arrivals are stored. Later ones are stamped after it. */
  seal(lane: number, time: number): number {
    const unstored = this.groups.unwritten().flatMap((group) => group.earliest.get(lane) ?? []);
    const until = Math.min(time, ...unstored.map((at) => at - 1));
    this.sealed.set(lane, Math.max(until, this.sealed.get(lane) ?? 0));
    return until;
  }

  /** While there is no room for more spans, a promise that resolves when there may be. */
  congestion(): Promise<void> | undefined {
    return this.groups.congestion();
  }

  drain(): Promise<void> {
    return this.groups.drain();
  }

  private async insert(block: NativeBlock<SpanRow>): Promise<void> {
    const { db, attempt = (insert) => insert() } = this.options;
    if (block.rows > 0) {
      const chunks = block.encode();
      await attempt(() => db.insertEncoded(block.target('span_rows'), chunks), block.rows);
    }
    // After a failure a socket may still be reading the buffers, so only a stored block is used again.
    block.clear();
    this.spareBlocks.push(block);
  }
}
