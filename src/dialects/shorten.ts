const GAP = ' … ';

/** At most `limit` characters of a text: its start and its end. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = Math.floor((limit - GAP.length) / 3);
  const head = limit - GAP.length - tail;
  return `${text.slice(0, head)}${GAP}${text.slice(text.length - tail)}`.toWellFormed();
}
