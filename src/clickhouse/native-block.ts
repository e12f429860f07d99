import { ByteWriter } from '../bytes/byte-writer.ts';

/** `LowCardinality` in the Native format: the version, then "a dictionary follows, with 32-bit indexes". */
const DICTIONARY_VERSION = 1;
const DICTIONARY_FLAGS = 0x602;

export interface Column<Row> {
  type: string;
  add(row: Row): void;
  /** In the order that they are sent. */
  writers: ByteWriter[];
  /** Called once all rows are added. */
  finish?(rows: number): void;
}

type Write<Value> = (writer: ByteWriter, value: Value) => void;

export function plain<Row>(type: string, write: Write<Row>): Column<Row> {
  const data = new ByteWriter();
  return { type, writers: [data], add: (row) => write(data, row) };
}

/** Each distinct key is written once, so what many spans share costs each of them four bytes. */
export function dictionary<Row, Key>(keyOf: (row: Row) => Key, write: Write<Key>): Column<Row> {
  const [header, entries, count, indexes] = [new ByteWriter(), new ByteWriter(), new ByteWriter(), new ByteWriter()];
  const known = new Map<Key, number>();
  let lastKey: Key | undefined;
  let lastIndex = 0;
  return {
    type: 'LowCardinality(String)',
    writers: [header, entries, count, indexes],
    add(row) {
      const key = keyOf(row);
      if (key !== lastKey) {
        lastKey = key;
        lastIndex = known.get(key) ?? known.size;
        if (lastIndex === known.size) {
          known.set(key, lastIndex);
          write(entries, key);
        }
      }
      indexes.uint32(lastIndex);
    },
    finish(rows) {
      for (const number of [DICTIONARY_VERSION, DICTIONARY_FLAGS, known.size]) header.uint64(number);
      count.uint64(rows);
      known.clear();
      lastKey = undefined;
    },
  };
}

export function array<Row, Item>(
  type: string,
  itemsOf: (row: Row) => readonly Item[],
  write: Write<Item>,
): Column<Row> {
  const [offsets, data] = [new ByteWriter(), new ByteWriter()];
  let total = 0;
  return {
    type: `Array(${type})`,
    writers: [offsets, data],
    add(row) {
      const items = itemsOf(row);
      for (const item of items) write(data, item);
      total += items.length;
      offsets.uint64(total);
    },
    finish() {
      total = 0;
    },
  };
}

/** Rows gathered column by column, in ClickHouse's Native format. Its buffers are used again after `clear`. */
export class NativeBlock<Row> {
  rows = 0;
  private readonly names: string[];
  private readonly columns: Column<Row>[];
  private readonly writers: ByteWriter[];

  constructor(columns: Record<string, Column<Row>>) {
    this.names = Object.keys(columns);
    this.columns = Object.values(columns);
    this.writers = this.columns.flatMap((column) => column.writers);
  }

  get byteLength(): number {
    return this.writers.reduce((size, writer) => size + writer.length, 0);
  }

  add(row: Row): void {
    for (const column of this.columns) column.add(row);
    this.rows++;
  }

  /** What follows `INSERT INTO`. */
  target(table: string): string {
    return `${table} (${this.names.join(', ')}) FORMAT Native`;
  }

  /** Ends the block. Small columns are joined, since each chunk costs a write to the socket. */
  encode(): Buffer[] {
    const chunks: Buffer[] = [];
    let small = new ByteWriter();
    small.varint(this.columns.length);
    small.varint(this.rows);
    this.columns.forEach((column, index) => {
      column.finish?.(this.rows);
      small.text(this.names[index] as string);
      small.text(column.type);
      for (const writer of column.writers) {
        if (writer.length < 1 << 15) small.append(writer.written());
        else {
          chunks.push(small.written(), writer.written());
          small = new ByteWriter();
        }
      }
    });
    return [...chunks, small.written()].filter((chunk) => chunk.length > 0);
  }

  clear(): void {
    for (const writer of this.writers) writer.length = 0;
    this.rows = 0;
  }
}
