const [NEWLINE, QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('\n"\\{}');
/** What may stand between documents: blanks, an enclosing array, and the byte-order marks of joined files. */
const BETWEEN = new Set(Buffer.from(' \t\r\n[],\ufeff\x1a'));
/** How a line of JSON Lines begins. A line that was cut short must not swallow the next. */
const NEW_LINE = /^\{ ?"resource(Spans|_spans|Metrics|Logs)"/;
const LOOK_AHEAD = 20;

export type JsonDocument = { line: number } & ({ body: Buffer } | { problem: string });

/** Splits a stream into its top-level JSON objects, whether each has one line or many. */
export async function* jsonDocuments(chunks: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<JsonDocument> {
  const splitter = new Splitter(maxBytes);
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    // The last bytes wait for the next chunk, so that the splitter can always look ahead.
    const bytes = Buffer.concat([held, chunk]);
    held = bytes.subarray(Math.max(bytes.length - LOOK_AHEAD, 0));
    yield* splitter.split(bytes, bytes.length - held.length);
  }
  yield* splitter.split(held, held.length);
  yield* splitter.end();
}

class Splitter {
  private readonly maxBytes: number;
  private state: 'between' | 'object' | 'string' | 'escape' | 'skipping' = 'between';
  private depth = 0;
  private line = 1;
  private firstLine = 1;
  private parts: Buffer[] = [];
  private size = 0;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  split(bytes: Buffer, end: number): JsonDocument[] {
    const found: JsonDocument[] = [];
    let start = 0;
    for (let at = 0; at < end; at++) {
      if (this.state === 'string') at = plainTextEnd(bytes, at, end - 1);
      const byte = bytes[at] as number;
      if (byte === NEWLINE) this.endLine(bytes, at + 1, found);
      else if (this.state === 'string')
        this.state = byte === QUOTE ? 'object' : byte === BACKSLASH ? 'escape' : 'string';
      else if (this.state === 'escape') this.state = 'string';
      else if (this.state === 'object') {
        if (byte === QUOTE) this.state = 'string';
        else if (byte === OPEN) this.depth++;
        else if (byte === CLOSE && --this.depth === 0) found.push(this.finish(bytes.subarray(start, at + 1)));
      } else if (this.state === 'between' && byte === OPEN) {
        [this.state, this.depth, this.firstLine, this.parts, this.size, start] = ['object', 1, this.line, [], 0, at];
      } else if (this.state === 'between' && !BETWEEN.has(byte)) {
        found.push(this.skip(this.line, 'expected a JSON object with resourceSpans'));
      }
    }
    if (this.isInDocument()) this.keep(bytes.subarray(start, end));
    return found;
  }

  end(): JsonDocument[] {
    return this.isInDocument() ? [{ line: this.firstLine, problem: 'the file ends inside this JSON object' }] : [];
  }

  private endLine(bytes: Buffer, next: number, found: JsonDocument[]): void {
    if (this.state === 'string' || this.state === 'escape')
      found.push(this.skip(this.line, 'the line ends inside a JSON string'));
    if (
      this.state === 'object' &&
      bytes[next] === OPEN &&
      NEW_LINE.test(bytes.toString('latin1', next, next + LOOK_AHEAD))
    ) {
      found.push(this.skip(this.firstLine, 'the JSON object is cut short'));
    }
    if (this.state === 'skipping' && bytes[next] === OPEN) this.state = 'between';
    this.line++;
  }

  private isInDocument(): boolean {
    return this.state !== 'between' && this.state !== 'skipping';
  }

  /** Gives up until a line begins with a brace. */
  private skip(line: number, problem: string): JsonDocument {
    this.state = 'skipping';
    return { line, problem };
  }

  private keep(part: Buffer): void {
    this.size += part.length;
    if (this.size <= this.maxBytes) this.parts.push(part);
  }

  private finish(last: Buffer): JsonDocument {
    this.keep(last);
    this.state = 'between';
    if (this.size <= this.maxBytes) return { line: this.firstLine, body: Buffer.concat(this.parts) };
    return {
      line: this.firstLine,
      problem: `the request is over the limit of ${this.maxBytes} bytes (limits.request_bytes)`,
    };
  }
}

function plainTextEnd(bytes: Buffer, start: number, last: number): number {
  let at = start;
  for (; at < last; at++) {
    const byte = bytes[at];
    if (byte === QUOTE || byte === BACKSLASH || byte === NEWLINE) break;
  }
  return at;
}
