/** Ends each key and each value in stored form. Valid UTF-8 never holds this byte, so nothing needs escaping. */
export const FIELD_END = 0xff;

/** An ordered list of keys. Spans from one instrumentation share a layout, so its look-up table is built once. */
export class KeyLayout {
  readonly keys: readonly string[];
  readonly positions: ReadonlyMap<string, number>;
  /** The keys in stored form. */
  readonly bytes: Buffer;

  constructor(keys: readonly string[]) {
    this.keys = keys;
    this.positions = new Map(keys.map((key, position) => [key, position]));
    this.bytes = joinFields(keys);
  }
}

/**
 * Attributes as text, decoded only when asked for: numbers are decimal, booleans `true` or `false`,
 * bytes base64, arrays and maps JSON.
 */
export class Attributes {
  readonly layout: KeyLayout;
  readonly buffer: Buffer;
  /** Where each value starts in the buffer, then where the last one's `FIELD_END` stops. */
  readonly offsets: readonly number[];

  constructor(layout: KeyLayout, buffer: Buffer, offsets: readonly number[]) {
    this.layout = layout;
    this.buffer = buffer;
    this.offsets = offsets;
  }

  static from(values: Readonly<Record<string, string>>): Attributes {
    return Attributes.fromStored(new KeyLayout(Object.keys(values)), joinFields(Object.values(values)));
  }

  static fromStored(layout: KeyLayout, values: Buffer): Attributes {
    return new Attributes(layout, values, fieldOffsets(values));
  }

  has(key: string): boolean {
    return this.layout.positions.has(key);
  }

  get(key: string): string | undefined {
    const position = this.layout.positions.get(key);
    return position === undefined ? undefined : this.at(position);
  }

  /** The value of `layout.keys[position]`. */
  at(position: number): string {
    return this.buffer.toString('utf8', this.offsets[position], (this.offsets[position + 1] as number) - 1);
  }

  /** The value's UTF-8 bytes, not copied: for reading only part of a long value. */
  bytes(key: string): Buffer | undefined {
    const position = this.layout.positions.get(key);
    if (position === undefined) return undefined;
    return this.buffer.subarray(this.offsets[position], (this.offsets[position + 1] as number) - 1);
  }

  /** The first of these keys' values that is not blank. */
  first(keys: readonly string[]): string | undefined {
    for (const key of keys) {
      const value = this.get(key)?.trim();
      if (value) return value;
    }
    return undefined;
  }

  /** All values in stored form, not copied. */
  storedValues(): Uint8Array {
    const start = this.offsets[0] as number;
    return new Uint8Array(this.buffer.buffer, this.buffer.byteOffset + start, (this.offsets.at(-1) as number) - start);
  }

  toRecord(): Record<string, string> {
    return Object.fromEntries(this.layout.keys.map((key, position) => [key, this.at(position)]));
  }
}

export const NO_ATTRIBUTES = Attributes.from({});

export function splitFields(stored: Buffer): string[] {
  const offsets = fieldOffsets(stored);
  return offsets.slice(1).map((next, index) => stored.toString('utf8', offsets[index], next - 1));
}

function joinFields(fields: readonly string[]): Buffer {
  return Buffer.concat(fields.flatMap((field) => [Buffer.from(field), Buffer.of(FIELD_END)]));
}

function fieldOffsets(stored: Buffer): number[] {
  const offsets = [0];
  for (let end = stored.indexOf(FIELD_END); end !== -1; end = stored.indexOf(FIELD_END, end + 1)) offsets.push(end + 1);
  return offsets;
}
