/** Of the backslashes before a quote, how many escape the quote: 0 in JSON, 1 in JSON inside a string, 3 inside that. */
export const ownEscapes = (backslashes: number) => ((backslashes + 1) & ~backslashes) - 1;

/** Each level doubles the length of a quote, so this bounds what hostile text can add. */
const DEEPEST = 5;
const VALUE_STARTS = /(?<=[:,[](?:\s|\\{1,8}[nrt]){0,64})/y;
const VALUE_ENDS = /(?:\s|\\{1,8}[nrt]){0,64}[,\]}]/y;

/** Follows strings within strings from left to right, to tell where a placeholder needs quotes of its own. */
export class JsonNesting {
  private readonly text: string;
  private position = 0;
  private backslashes = 0;
  /** For the text itself and each string that is open in it, the number of brackets open there. */
  private readonly brackets = [0];

  constructor(text: string) {
    this.text = text;
  }

  /** The quote to put around what replaces text[start, end), if that is a bare JSON value. Ask in order of position. */
  quoteFor(start: number, end: number): string | undefined {
    VALUE_STARTS.lastIndex = start;
    VALUE_ENDS.lastIndex = end;
    if (!VALUE_ENDS.test(this.text) || !VALUE_STARTS.test(this.text)) return undefined;
    this.advanceTo(start);
    const depth = this.brackets.length - 1;
    return this.brackets[depth] ? `${'\\'.repeat(2 ** depth - 1)}"` : undefined;
  }

  private advanceTo(end: number): void {
    const { brackets } = this;
    for (; this.position < end; this.position++) {
      const character = this.text[this.position];
      const depth = brackets.length - 1;
      if (character === '"') {
        const level = Math.log2(ownEscapes(this.backslashes) + 1);
        if (level < depth) brackets.length = level + 1;
        else if (level === depth && depth < DEEPEST) brackets.push(0);
      } else if (character === '{' || character === '[') brackets[depth] = (brackets[depth] as number) + 1;
      else if (character === '}' || character === ']') brackets[depth] = Math.max(0, (brackets[depth] as number) - 1);
      this.backslashes = character === '\\' ? this.backslashes + 1 : 0;
    }
  }
}
