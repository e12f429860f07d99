import { type Exchange, exchangeOf, Topic } from './boundaries.ts';
import { categoryOf } from './categories.ts';
import type { ConversationReading, Goal, Turn, TurnReading } from './conversation.ts';
import type { TextModel } from './model.ts';
import { classify } from './network.ts';
import { type Passage, readMessage } from './passage.ts';
import { admitsFailure, signalsOf, situationAfter } from './signals.ts';
import { excerptOf, requestIn } from './summary.ts';

/** Above one half, because a message that could be read either way stays in its task. */
const BOUNDARY_CONFIDENCE = 0.78;

function changesGoal(topic: Topic, exchange: Exchange, next: Exchange | undefined, model: TextModel): boolean {
  if (exchange.message.substance === 0 || !exchange.message.isLegible) return false;
  return (classify(model.boundary, topic.features(exchange, next))[1] ?? 0) >= BOUNDARY_CONFIDENCE;
}

/** For each turn, the new request that it makes, or ''. */
function requestsIn(turns: readonly Turn[], messages: Passage[], model: TextModel): string[] {
  if (turns.length === 1) return turns.map((turn) => requestIn(turn.user));
  const exchanges = turns.map((turn, index) => exchangeOf(messages[index] as Passage, turn.reply, model.vocabulary));
  let topic: Topic | undefined;
  return exchanges.map((exchange, index) => {
    const next = exchanges[index + 1];
    const request = !topic || changesGoal(topic, exchange, next, model) ? requestIn(turns[index]?.user ?? '') : '';
    if (next && request) topic = new Topic(exchange, model.vocabulary);
    else if (next) topic?.add(exchange);
    return request;
  });
}

/** The goal of a chat in which nothing was asked for. */
function idleGoal(turns: readonly Turn[]): Goal {
  const summary = excerptOf(turns.find((turn) => turn.user.trim())?.user ?? '');
  return { summary, category: summary && 'small_talk' };
}

export function readConversation(turns: readonly Turn[], model: TextModel): ConversationReading {
  const messages = turns.map((turn) => readMessage(turn.user, model.vocabulary));
  const requests = requestsIn(turns, messages, model);
  const goals: Goal[] = [];
  const readings = messages.map((message, index): TurnReading => {
    const signals = signalsOf(message, situationAfter(turns[index - 1]?.reply), model.signal);
    if (admitsFailure(turns[index]?.reply ?? '', model)) signals.push('error_or_tool_issue');
    const summary = requests[index];
    if (summary) goals.push({ summary, category: categoryOf(message, model.category) });
    // Greetings belong to the first request's task, so that request is no change of goal.
    return { startsTask: index === 0 || (summary !== '' && goals.length > 1), signals };
  });
  return { turns: readings, goals: goals.length === 0 && turns.length > 0 ? [idleGoal(turns)] : goals };
}

/** Names such as `reportExport` are read as their words. */
export function categorise(text: string, model: TextModel): string {
  const words = excerptOf(text).replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
  return words && categoryOf(readMessage(words, model.vocabulary), model.category);
}
