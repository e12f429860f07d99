import type { ToolCall } from '../calls/index.ts';
import type { Entry } from './types.ts';

const isSame = (a: ToolCall, b: ToolCall) => a.input !== undefined && a.input === b.input && a.name === b.name;

/** Folds calls to one tool with the same input, one after another, with the AI calls between them, into one entry. */
export function foldRepeats(entries: readonly Entry[]): Entry[] {
  const folded: Entry[] = [];
  for (let start = 0; start < entries.length; start++) {
    const first = entries[start] as Entry;
    let end = start;
    for (let next = start + 1; first.kind === 'tool' && next < entries.length; next++) {
      const entry = entries[next] as Entry;
      if (entry.kind === 'tool' && isSame(first.call, entry.call)) end = next;
      else if (entry.kind !== 'model' && entry.kind !== 'other') break;
    }
    folded.push(end === start ? first : { kind: 'repeat', ref: '', entries: entries.slice(start, end + 1) });
    start = end;
  }
  return folded;
}
