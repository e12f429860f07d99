export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const asString = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

/** The value at a path of keys, or undefined. */
export function dig(value: unknown, ...path: string[]): unknown {
  let inner = value;
  for (const key of path) inner = isObject(inner) ? inner[key] : undefined;
  return inner;
}

const OPENS_JSON = /^\s*(?:\{\s*["}]|\[\s*(?:[-\d"[\]{]|true|false|null)|")/;
export const looksLikeJson = (text: string): boolean => OPENS_JSON.test(text);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The object, array or string that a text spells in JSON; any other value as it is. */
export const decoded = (value: unknown): unknown =>
  typeof value === 'string' && looksLikeJson(value) ? (parseJson(value) ?? value) : value;

export function asText(value: unknown): string {
  if (typeof value === 'string') return value;
  try {
    return JSON.stringify(value) ?? '';
  } catch {
    return '[nested too deeply]';
  }
}

/** Parses JSON that a length limit may have cut off, keeping what came before the cut. */
export function parseCutJson(text: string): unknown {
  const whole = parseJson(text);
  if (whole !== undefined) return whole;
  const closers: string[] = [];
  let inString = false;
  let lastBoundary = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (inString) {
      if (char === '\\') at++;
      else if (char === '"') inString = false;
    } else if (char === '"') {
      inString = true;
    } else if (char === ',') {
      lastBoundary = at;
    } else if (char === '{' || char === '[') {
      closers.push(char === '{' ? '}' : ']');
      lastBoundary = at + 1;
    } else if (char === '}' || char === ']') {
      closers.pop();
      lastBoundary = at + 1;
    }
  }
  const closing = closers.reverse().join('');
  const withoutHalfEscape = text.slice(0, -6) + text.slice(-6).replace(/\\(?:u[\da-f]{0,3})?$/i, '');
  const salvaged = inString ? parseJson(`${withoutHalfEscape}"${closing}`) : undefined;
  return salvaged ?? parseJson(text.slice(0, lastBoundary) + closing);
}
