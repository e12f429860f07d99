import { byteClass, DOT } from '../ascii.ts';
import { type Field, report } from '../field.ts';
import type { Kind } from '../kinds.ts';

export const KEY_BYTES = byteClass(/[\w-]/);

/** A name such as `sk-learn-pipeline-tutorial` has the prefix but no long stretch with a digit or a capital. */
const RANDOM = String.raw`(?=[\w-]{0,80}?[a-zA-Z\d]{12})(?=[\w-]{0,80}[A-Z\d])`;

/** The prefixes that vendors publish for their keys, and what follows them. */
const API_KEYS: [prefixes: string, rest: string][] = [
  // OpenAI, Anthropic, OpenRouter, DeepSeek, Langfuse
  ['sk-', String.raw`(?:${RANDOM}|(?=ant-|proj-))[\w-]{16,400}`],
  // xAI, Groq, Perplexity, Replicate, NVIDIA, Cerebras, Tavily, Pinecone, LangSmith, Together, Jina, ElevenLabs, Stripe
  [
    'xai- gsk_ pplx- r8_ nvapi- csk- tvly- pcsk_ lsv2_ tgp_v1_ jina_ sk_ rk_live_ rk_test_ whsec_',
    String.raw`${RANDOM}[\w-]{16,400}`,
  ],
  // GitHub, GitLab, npm, Hugging Face, Notion, Linear, Shopify, Supabase, DigitalOcean
  ['ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ ntn_ lin_api_ shpat_ shpss_ shpca_ sbp_ dop_v1_', String.raw`[a-zA-Z\d]{20,255}`],
  ['github_pat_ glpat- glrt- sb_secret_ dckr_pat_ pypi-AgE GOCSPX- glsa_ sntrys_ sntryu_', String.raw`[\w-]{16,400}`],
  // AWS access keys and Bedrock keys
  ['AKIA ASIA', String.raw`[A-Z\d]{16}(?![\w+/])`],
  ['ABSK', String.raw`Qm[a-zA-Z\d+/]{40,400}={0,2}`],
  // Google
  ['AIza', String.raw`[\w-]{30,40}(?![\w+])`],
  ['ya29.', String.raw`[\w-]{20,2048}(?:\.[\w-]{20,2048}){0,2}`],
  // Slack, SendGrid, Vault, Databricks, Mailgun
  ['xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-', String.raw`\d[a-zA-Z\d-]{10,255}`],
  ['SG.', String.raw`[\w-]{20,64}\.[\w-]{20,64}`],
  ['hvs.', String.raw`[\w-]{24,400}`],
  ['dapi key-', String.raw`[\da-f]{32}(?![\w-])`],
];
const JWT = String.raw`eyJ[\w-]{8,4096}\.[\w-]{0,65536}\.[\w-]{0,4096}(?:\.[\w-]{1,65536}\.[\w-]{16,64})?`;

const firstThree = (first: number, second: number, third: number) => first | (second << 8) | (third << 16);

const FORMATS = new Map<number, { kind: Kind; pattern: RegExp }[]>();
function addFormat(kind: Kind, source: string, prefix: string): void {
  const key = firstThree(prefix.charCodeAt(0), prefix.charCodeAt(1), prefix.charCodeAt(2));
  FORMATS.set(key, [...(FORMATS.get(key) ?? []), { kind, pattern: new RegExp(source, 'y') }]);
}
addFormat('jwt', JWT, 'eyJ');
for (const [prefixes, rest] of API_KEYS) {
  for (const prefix of prefixes.split(' ')) addFormat('api_key', prefix.replace('.', '\\.') + rest, prefix);
}

const LONGEST_DOTTED_PREFIX = 24;

/** The scan calls at the ninth whole pair of a word, so the shortest key that it finds has 19 bytes. */
export const PAIRS_IN_KEY = 9;

/** Looks for a key at the start of a long word. `position` is that of its ninth pair, or of a later one. */
export function findVendorKey(field: Field, position: number): number {
  let start = position - 2 * (PAIRS_IN_KEY - 1);
  if (KEY_BYTES[field.at(start - 1)]) start--;
  const before = field.at(start - 1);
  if (KEY_BYTES[before]) return position + 2;
  // In `SG.…`, and in a JWT with a short header, the first long word comes after a dot.
  const afterDot =
    before === DOT
      ? findKeyAt(field, field.runStart(start - 1, KEY_BYTES, Math.max(0, start - LONGEST_DOTTED_PREFIX)))
      : undefined;
  return afterDot ?? findKeyAt(field, start) ?? position + 2;
}

function findKeyAt(field: Field, wordStart: number): number | undefined {
  const start = field.pastEscape(wordStart);
  const formats = FORMATS.get(firstThree(field.at(start), field.at(start + 1), field.at(start + 2)));
  if (formats === undefined) return undefined;
  for (const { kind, pattern } of formats) {
    if (field.has(pattern, start)) return report(field, kind, start, pattern.lastIndex);
  }
  return undefined;
}
