export const ID_BYTES = { traceId: 16, spanId: 8 } as const;

/** The id that a sender wrote as hex or base64 text, or undefined when the text is neither. */
export function parseId(text: string, size: number): Buffer | undefined {
  const id = Buffer.from(text, text.length === size * 2 ? 'hex' : 'base64');
  return id.length === size ? id : undefined;
}
