import { mix, spellingOf, spellingsOf } from './letters.ts';
import type { Features } from './network.ts';
import { type Passage, readReply } from './passage.ts';
import type { Token } from './tokens.ts';
import { addScaled, dot, normalise, zeroVector } from './vectors.ts';
import { UNKNOWN, type Vocabulary } from './vocabulary.ts';

export interface Exchange {
  message: Passage;
  reply: Passage;
  /** What the two are about together. */
  meaning: Float32Array;
}

/** How much a passage counts toward its subject: "ok" hardly at all, and a long text no more than a sentence. */
const influence = (passage: Passage) => Math.min(passage.substance, 1.5);

export function exchangeOf(message: Passage, replyText: string, vocabulary: Vocabulary): Exchange {
  const reply = readReply(replyText, vocabulary);
  const meaning = addScaled(
    addScaled(zeroVector(), message.meaning, influence(message)),
    reply.meaning,
    influence(reply),
  );
  normalise(meaning);
  return { message, reply, meaning };
}

const SPECIFIC_WEIGHT = 0.62;
/** Stand-ins for a word that names the subject: one new to the task, one in no vocabulary, and one that the task has used. */
const [SPECIFIC, UNFAMILIAR, ECHO] = [1, 2, 3];
/** The kinds of cue. */
const [START, WORD, FIRST_WORD, EXACT_WORD, REPLY, REPLY_WORD, PROMPT] = [4, 5, 6, 7, 8, 9, 10];
const REPLY_OPENING_TOKENS = 2;
const REPLY_TOKENS = 14;
const PROMPT_TOKENS = 3;
/** Weighty words that steer a chat and name no subject. */
const STEERING =
  spellingsOf(`unrelated topic topics subject separate separately different question switching changing gears
  btw random instead shorter longer write draft translate find book plan explain`);
const QUESTION_MARK = spellingOf('?');

/** The task under way, which each message either continues or ends. */
export class Topic {
  private readonly vocabulary: Vocabulary;
  private readonly opening: Exchange;
  private latest: Exchange;
  private turns = 0;
  private readonly sum = zeroVector();
  private readonly words = new Set<number>();

  constructor(opening: Exchange, vocabulary: Vocabulary) {
    this.vocabulary = vocabulary;
    this.opening = opening;
    this.latest = opening;
    this.add(opening);
  }

  add(exchange: Exchange): void {
    this.latest = exchange;
    this.turns++;
    addScaled(this.sum, exchange.meaning, influence(exchange.message) + influence(exchange.reply));
    for (const token of exchange.message.tokens) if (token.isWord) this.words.add(identity(token));
    for (const token of exchange.reply.tokens) if (token.isWord) this.words.add(identity(token));
  }

  /** The evidence on whether `exchange` starts a new goal. The turn after it shows which subject the chat went on with. */
  features(exchange: Exchange, next: Exchange | undefined): Features {
    const { message, reply } = exchange;
    const { latest, opening, sum } = this;
    const scale = 1 / (Math.sqrt(dot(sum, sum)) || 1);
    const similarities = [
      dot(message.meaning, sum) * scale,
      dot(reply.meaning, sum) * scale,
      dot(exchange.meaning, sum) * scale,
      dot(exchange.meaning, opening.message.meaning),
      dot(exchange.meaning, latest.meaning),
      dot(message.meaning, latest.reply.meaning),
      dot(message.meaning, reply.meaning),
      next ? dot(next.meaning, sum) * scale : 0,
      next ? dot(next.meaning, exchange.meaning) : 0,
    ];
    const measures = similarities.map((similarity) => 4 * similarity);
    measures.push(
      ...this.novelty(message),
      ...this.novelty(reply),
      Math.log1p(message.substance),
      Math.log1p(reply.substance),
      Math.log1p(message.tokens.length) - 2,
      1 / this.turns,
      next ? 1 : 0,
    );
    return { cues: this.cues(exchange), measures };
  }

  /** How much of a passage's weight is in words that the task has not used, and how much in words that it has. */
  private novelty({ tokens }: Passage): [number, number] {
    let fresh = 0;
    let repeated = 0;
    for (const token of tokens) {
      if (!token.isWord) continue;
      const weight = this.vocabulary.weightOf(token.row) ** 2;
      if (this.words.has(identity(token))) repeated += weight;
      else fresh += weight;
    }
    return [Math.log1p(fresh), Math.log1p(repeated)];
  }

  /** How the turn is phrased. Most cues blank the words that name its subject, so that they carry over to any other. */
  private cues({ message, reply }: Exchange): number[] {
    const cues = [mix(FIRST_WORD, message.tokens[0]?.spelling ?? 0)];
    let previous = START;
    for (const token of message.tokens) {
      const shape = this.shapeOf(token);
      cues.push(mix(previous, shape), mix(EXACT_WORD, identity(token)));
      if (shape !== SPECIFIC) cues.push(mix(WORD, shape));
      previous = shape;
    }
    previous = REPLY;
    for (const [position, token] of reply.tokens.entries()) {
      if (position === REPLY_TOKENS) break;
      const shape = this.shapeOf(token);
      cues.push(mix(REPLY_WORD, shape));
      previous = mix(previous, shape);
      if (position < REPLY_OPENING_TOKENS) cues.push(previous);
    }
    const prompt = this.latest.reply.tokens;
    if (prompt.at(-1)?.spelling === QUESTION_MARK) {
      for (const token of prompt.slice(-1 - PROMPT_TOKENS)) cues.push(mix(PROMPT, token.spelling));
    }
    return cues;
  }

  private shapeOf(token: Token): number {
    if (!token.isWord) return token.spelling;
    if (this.vocabulary.weightOf(token.row) < SPECIFIC_WEIGHT || STEERING.has(token.spelling))
      return mix(WORD, token.row);
    if (this.words.has(identity(token))) return ECHO;
    return token.isKnown ? SPECIFIC : UNFAMILIAR;
  }
}

const identity = (token: Token) => (token.row === UNKNOWN ? token.spelling : token.row);
