/** At most `limit` characters of a text: its start and its end. */
export function shorten(text: string, limit: number, gap = ' … '): string {
  if (text.length <= limit) return text;
  const tail = Math.floor((limit - gap.length) / 3);
  const head = limit - gap.length - tail;
  return `${text.slice(0, head)}${gap}${text.slice(text.length - tail)}`.toWellFormed();
}
