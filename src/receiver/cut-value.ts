/** A run of base64 too long to be an id or a word. The look-behind keeps the search linear. */
const MEDIA = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{2048}[A-Za-z0-9+/=]*/g;
const MARKER_BYTES = 48;
const SHORTEST_STRING = 200;

const marker = (characters: number) => `[spanfold: ${characters} characters cut]`;

/** Fits a value into `limit` bytes and loses the least: inline media go first, and JSON stays valid where it can. */
export function cutValue(value: Buffer, limit: number): Buffer {
  const text = value.toString().replace(MEDIA, (media) => marker(media.length));
  if (Buffer.byteLength(text) <= limit) return Buffer.from(text);
  const json = cutJsonStrings(text, limit);
  if (json !== undefined) return Buffer.from(json);
  const bytesPerCharacter = Buffer.byteLength(text) === text.length ? 1 : 3;
  return Buffer.from(cutMiddle(text, Math.floor((limit - MARKER_BYTES) / bytesPerCharacter)));
}

function cutJsonStrings(text: string, limit: number): string | undefined {
  try {
    const value: unknown = JSON.parse(text);
    for (let longest = limit >> 1; longest >= SHORTEST_STRING; longest >>= 2) {
      const json = JSON.stringify(value, (_, part) => (typeof part === 'string' ? cutMiddle(part, longest) : part));
      if (Buffer.byteLength(json) <= limit) return json;
    }
  } catch {
    // Not JSON, or nested too deeply to write again: it is cut as plain text.
  }
  return undefined;
}

function cutMiddle(text: string, kept: number): string {
  if (text.length <= kept) return text;
  const half = Math.max(kept >> 1, 1);
  return `${text.slice(0, half)}${marker(text.length - half * 2)}${text.slice(-half)}`.toWellFormed();
}
