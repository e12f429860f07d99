import { DATA_NOTICE } from '../analysis/trajectory/index.ts';
import { BadRequest } from '../reading/index.ts';

const [OPEN, CLOSE] = ['<data>', '</data>'];
/** Room for the notice, the marks and the closing line that a page adds. */
export const FRAME_CHARACTERS = 400;
/** The start of a tag, an escape or a surrogate pair. */
const UNFINISHED = /(?:<\/?[a-z]*|&[a-z]*|\\(?:u(?:\{[\da-f]*)?)?|[\ud800-\udbff])$/;

function pageEnd(text: string, start: number, size: number): number {
  if (start + size >= text.length) return text.length;
  const page = text.slice(start, start + size);
  const lineEnd = page.lastIndexOf('\n') + 1;
  if (lineEnd > size / 2) return start + lineEnd;
  return start + size - (UNFINISHED.exec(page.slice(-12))?.[0].length ?? 0);
}

/** Marked text holds no `<`, so a place is inside data when the next tag closes a mark. */
const isInData = (text: string, at: number) => text.startsWith(CLOSE, text.indexOf('<', at));

/** One page, from 1, of text whose untrusted parts are marked. A mark that a cut divides is closed and opened again. */
export function pageOfText(text: string, page: number, limit: number): { text: string; pages: number } {
  const cuts = [0];
  do cuts.push(pageEnd(text, cuts.at(-1) as number, limit - FRAME_CHARACTERS));
  while ((cuts.at(-1) as number) < text.length);
  const pages = cuts.length - 1;
  if (page > pages) throw new BadRequest(`page: expected 1 to ${pages}`);
  const [start, end] = cuts.slice(page - 1) as [number, number];
  const body = `${isInData(text, start) ? OPEN : ''}${text.slice(start, end)}${isInData(text, end) ? CLOSE : ''}`;
  const isExplained = page === 1 && body.includes(DATA_NOTICE);
  return { text: body.includes(OPEN) && !isExplained ? `${DATA_NOTICE}\n${body}` : body, pages };
}

export function pagedReply(whole: string, page: number, limit: number): string {
  const { text, pages } = pageOfText(whole, page, limit);
  if (pages === 1) return text;
  return `${text}\n[Page ${page} of ${pages}.${page < pages ? ` Call again with page: ${page + 1} for more.` : ''}]`;
}
