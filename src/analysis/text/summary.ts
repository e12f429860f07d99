const MAX_SUMMARY_LENGTH = 160;

const PLEASANTRIES = `hi hello hey yo there good morning afternoon evening hola bonjour hallo ciao olá привет 你好 こんにちは
  ok okay alright right so now well oh ah hmm yes yeah yep no nope sure please sorry and also anyway actually btw by the way
  thanks thank you thx cheers much very a lot great perfect awesome cool nice excellent love it that that's thats this is
  works worked sounds got i i'm have need some help can could me how are quick question one more another other next new
  different separate separately topic subject thing task completely totally unrelated switching changing gears moving on note`;
const PLEASANTRY = `(?:${PLEASANTRIES.split(/\s+/).join('|')})`;
/** Whole clauses that greet, thank or announce a request without stating it. */
const PREAMBLE = new RegExp(`^(?:${PLEASANTRY}(?: ${PLEASANTRY}){0,7}(?: ?[,.!?:;，。！–—]+ ?| - |$)){1,8}`, 'i');
const POLITE_OPENING = /^(?:(?:can|could|would|will) you (?:please )?|please |pls |btw )(?=\S+ \S)/i;
const UNUSUAL_SPACE = /\s{2,}|[^\S ]/g;

/** At the last sentence that fits, else at the last word. */
function shorten(text: string): string {
  if (text.length <= MAX_SUMMARY_LENGTH) return text;
  const head = text.slice(0, MAX_SUMMARY_LENGTH - 1);
  const sentenceEnd = Math.max(head.lastIndexOf('. '), head.lastIndexOf('? '), head.lastIndexOf('。'));
  if (sentenceEnd > MAX_SUMMARY_LENGTH / 2) return head.slice(0, sentenceEnd + 1);
  const wordEnd = head.lastIndexOf(' ');
  return `${(wordEnd > MAX_SUMMARY_LENGTH / 2 ? head.slice(0, wordEnd) : head).toWellFormed()}…`;
}

const oneLine = (text: string) =>
  text
    .trim()
    .slice(0, 2 * MAX_SUMMARY_LENGTH)
    .replace(UNUSUAL_SPACE, ' ');

/** A message as one short line. */
export const excerptOf = (message: string) => shorten(oneLine(message));

/** What a message asks for, in the user's own words; '' when it holds only pleasantries. */
export const requestIn = (message: string) =>
  shorten(oneLine(message).replace(PREAMBLE, '').replace(POLITE_OPENING, ''));
