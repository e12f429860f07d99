import { PLACEHOLDER } from '../../redaction/placeholder.ts';

const LONG_QUOTE = 24;
const MAX_OPERATION_LENGTH = 120;

const URL_OR_ADDRESS = /\b[a-z][a-z+]{1,15}:\/\/[^\s"'`<>)]+|[\w.+-]{1,64}@[\w-]+\.[\w.-]+/gi;
const REDACTED = new RegExp(PLACEHOLDER, 'g');
const QUOTED = /(?<!\w)(["'`])((?:\\.|(?!\1)[^\\\n])*)\1(?!\w)/g;
const PATH = /(?<![\w>])(?:[A-Za-z]:\\|~?\.{0,2}\/)[^\s"'`,;:()]+|\b[\w.-]+(?:[/\\][\w.-]+){2,}/g;
const FILE_NAME =
  /\b[\w/-]+\.(?:pdf|docx?|xlsx?|pptx?|csv|tsv|txt|md|json|ya?ml|xml|html?|png|jpe?g|gif|svg|webp|mp[34]|wav|mov|zip|gz|tar|log|tmp|[jt]sx?|py)\b(?!\(| is not a function)/gi;
const ENDS_LIKE_FILE = /\.[a-z][a-z0-9]{1,4}$/i;
/** A word with the punctuation that ids, versions and times hold inside. */
const TOKEN = /(?:(?<!\w)-)?\w+(?:(?:[-.]|(?<=\d)[:,](?=\d))\w+)*/g;
const LETTERS_ONLY_ID = /^(?:[a-f-]{16,}|[a-z]{2,8}[_-](?=(?:[a-z]*[A-Z]){4})[A-Za-z]{12,})$/;

const ERROR_CODE = /^(?:-32\d{3}|E\d{4,5}|(?:ORA|SQL|TS|ERR|ER)[-_]?\d+|ERR_\w+)$/;
const BEFORE_CODE =
  /(?:(?<!(?:zip|postal|promo|coupon|discount|invite|verification)[ _])code|errno|sqlstate|status|signal)\W{0,4}$/i;
const HTTP_STATUS = /^(?:4[0-2]\d|431|451|499|5[0-2]\d)$/;
/** These are taken for statuses wherever they stand, unless something is numbered with them. */
const COMMON_STATUS = /^(?:40[013489]|422|429|50[0234])$/;
const NUMBERED =
  /(?:#|\b(?:id|no|number|order|invoice|user|account|customer|item|product|row|line|page|record|ticket|job|task|file|room|port|index|position|of|than|after|limit))\W{0,2}$/i;
const BEFORE_STATUS = /(?:^|[(:=>[]|\b(?:http|error|response|with|got|gave|said|sent|an?|was|[a-z]{3,}ed|returns)) ?$/i;
const AFTER_STATUS =
  /^ (?:bad|unauth|forbidden|not found(?! in)|conflict|too many|unprocessable|internal|service|gateway|error|status|response)/i;
const UNIT = /^ ?(?:ms|milli|sec|s\b|bytes|[kmg]b|tokens|char|rows|items|times|of\b)/i;
const CONTEXT = 24;

function isCode(token: string, before: string, after: string): boolean {
  if (ERROR_CODE.test(token) || (token.length <= 8 && BEFORE_CODE.test(before))) return true;
  if (!HTTP_STATUS.test(token) || UNIT.test(after) || NUMBERED.test(before)) return false;
  return COMMON_STATUS.test(token) || BEFORE_STATUS.test(before) || AFTER_STATUS.test(after);
}

function maskToken(token: string, at: number, text: string): string {
  if (!/\d/.test(token)) return LETTERS_ONLY_ID.test(token) ? '<id>' : token;
  const end = at + token.length;
  return isCode(token, text.slice(Math.max(0, at - CONTEXT), at), text.slice(end, end + CONTEXT)) ? token : '<id>';
}

function maskQuoted(whole: string, quote: string, content: string, at: number, text: string): string {
  // In a JSON error body, the long string is the message itself.
  const isMessage = /(?:message|error|detail)["']: ?$/.test(text.slice(Math.max(0, at - CONTEXT), at));
  const varies = content.length > LONG_QUOTE || ENDS_LIKE_FILE.test(content) || /\w\/\w/.test(content);
  return varies && !isMessage ? `${quote}<text>${quote}` : whole;
}

/** An error's message without the parts that differ between occurrences. Status and error codes stay. */
export function maskMessage(message: string): string {
  return message
    .replace(REDACTED, '<id>')
    .replace(QUOTED, maskQuoted)
    .replace(URL_OR_ADDRESS, '<url>')
    .replace(PATH, '<path>')
    .replace(FILE_NAME, '<path>')
    .replace(TOKEN, maskToken)
    .replace(/<id>(?:,? ?<id>)+/g, '<id>')
    .replace(/(["'`])<(?:id|url|path)>\1/g, '$1<text>$1')
    .replace(/\s+/g, ' ')
    .trim();
}

const IDS_IN_NAME = new RegExp(
  [
    REDACTED.source,
    '[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}',
    // A number that stands alone, such as a path segment; the digits in a model's name or version do not.
    String.raw`(?<=^|[\s/#:=])\d+(?=$|[\s/:?,)])`,
    String.raw`(?<=[A-Za-z][._-])\d{3,}(?![\dA-Za-z]|-\d)`,
    String.raw`(?<![A-Za-z\d])(?=[A-Za-z]*\d[A-Za-z]*\d)(?=\d*[A-Za-z])(?:[a-f\d]{8,}|[A-Za-z\d]{14,})(?![A-Za-z\d])`,
    String.raw`(?<=/)[A-Za-z]{1,8}[-_]?\d{2,}(?=$|[\s/?])`,
    String.raw`(?<=\?)\S*=\S*`,
  ].join('|'),
  'g',
);
/** The GenAI conventions name these spans after the model, whose digits are no id. */
const NAMED_FOR_MODEL = /^(?:chat|text_completion|generate_content|embeddings|decide) \S+$/;

const MAX_REMEMBERED = 10_000;
const operations = new Map<string, string>();

/** A span's name with the ids in it masked, so that the number of operations stays bounded. */
export function operationName(spanName: string): string {
  const name = spanName.slice(0, MAX_OPERATION_LENGTH);
  let operation = operations.get(name);
  if (operation === undefined) {
    operation = (NAMED_FOR_MODEL.test(name) ? name : name.replace(IDS_IN_NAME, '<id>')).toWellFormed();
    if (operations.size >= MAX_REMEMBERED) operations.clear();
    operations.set(name, operation);
  }
  return operation;
}
