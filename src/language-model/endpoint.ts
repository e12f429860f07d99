import pLimit, { type LimitFunction } from 'p-limit';
import { z } from 'zod';
import type { ConversationReading, Turn } from '../analysis/text/conversation.ts';
import { messagesFor, readingIn } from './prompt.ts';
import type { LanguageModelSettings } from './settings.ts';

const FAILURES_BEFORE_PAUSE = 8;
const PAUSE_MS = 60_000;

const completionSchema = z.object({ choices: z.array(z.object({ message: z.object({ content: z.string() }) })) });

/** Why there is no reading, in words that quote neither the chat nor the answer, so that they can be logged. */
export interface Failure {
  reason: string;
}

function reasonFor(error: unknown): string {
  const { name, cause } = error as Error & { cause?: { code?: string } };
  if (name === 'TimeoutError') return 'timed out';
  return name === 'SyntaxError' ? 'invalid answer' : `request failed (${cause?.code ?? name})`;
}

/** An OpenAI-compatible chat completions API. One that keeps failing is left alone for a minute. */
export class Endpoint {
  private readonly url: URL;
  private readonly settings: LanguageModelSettings;
  private readonly limit: LimitFunction;
  private failuresInARow = 0;
  private pausedUntil = 0;

  constructor(baseUrl: string, settings: LanguageModelSettings) {
    this.url = new URL(baseUrl);
    this.url.pathname = `${this.url.pathname.replace(/\/$/, '')}/chat/completions`;
    this.settings = settings;
    this.limit = pLimit(settings.concurrency);
  }

  /** Never rejects. `deadline` is on the clock of `performance.now()`. */
  read(turns: readonly Turn[], deadline: number): Promise<ConversationReading | Failure> {
    return this.limit(async () => {
      const now = performance.now();
      if (now < this.pausedUntil) return { reason: 'paused after repeated failures' };
      if (now >= deadline) return { reason: 'not asked within max_wait' };
      const timeout = Math.ceil(Math.min(this.settings.timeout, deadline - now));
      const result = await this.request(turns, timeout).catch((error) => ({ reason: reasonFor(error) }));
      if (!('reason' in result)) this.failuresInARow = 0;
      else if (performance.now() < deadline && ++this.failuresInARow >= FAILURES_BEFORE_PAUSE) {
        this.pausedUntil = performance.now() + PAUSE_MS;
      }
      return result;
    });
  }

  private async request(turns: readonly Turn[], timeout: number): Promise<ConversationReading | Failure> {
    const { name, apiKey, options } = this.settings;
    const response = await fetch(this.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ ...options, model: name, messages: messagesFor(turns) }),
      // Users' text goes to the address in the settings and nowhere else.
      redirect: 'manual',
      signal: AbortSignal.timeout(timeout),
    });
    if (!response.ok) {
      await response.body?.cancel();
      return { reason: `HTTP ${response.status}` };
    }
    const content = completionSchema.safeParse(await response.json()).data?.choices[0]?.message.content;
    return readingIn(content ?? '', turns.length) ?? { reason: 'invalid answer' };
  }
}
