import { type Exchange, readExchange, Topic } from './boundaries.ts';
import { categoryOf } from './categories.ts';
import type { ConversationReading, Goal, Turn, TurnReading } from './conversation.ts';
import type { TextModel } from './model.ts';
import { classify } from './network.ts';
import { readMessage } from './passage.ts';
import { admitsFailure, signalsOf } from './signals.ts';
import { excerptOf, requestIn } from './summary.ts';

/** Above one half, because a message that could be read either way stays in its task. */
const BOUNDARY_CONFIDENCE = 0.7;

function changesGoal(topic: Topic, exchange: Exchange, next: Exchange | undefined, model: TextModel): boolean {
  if (exchange.message.substance === 0 || !exchange.message.isLegible) return false;
  return (classify(model.boundary, topic.features(exchange, next))[1] ?? 0) >= BOUNDARY_CONFIDENCE;
}

/** The goal of a chat in which nothing was asked for. */
function idleGoal(turns: readonly Turn[]): Goal {
  const summary = excerptOf(turns.find((turn) => turn.user.trim())?.user ?? '');
  return { summary, category: summary && 'small_talk' };
}

export function readConversation(turns: readonly Turn[], model: TextModel): ConversationReading {
  const read = (turn: Turn | undefined) => turn && readExchange(turn, model.vocabulary);
  const readings: TurnReading[] = [];
  const goals: Goal[] = [];
  let topic: Topic | undefined;
  let next = read(turns[0]);
  for (const [index, turn] of turns.entries()) {
    const exchange = next as Exchange;
    next = read(turns[index + 1]);
    // Greetings belong to the first request's task, so that request is no change of goal.
    const summary = !topic || changesGoal(topic, exchange, next, model) ? requestIn(turn.user) : '';
    const signals = signalsOf(exchange.message, index === 0, model.signal);
    if (admitsFailure(turn.reply, exchange.reply, model.failure)) signals.push('error_or_tool_issue');
    readings.push({ startsTask: index === 0 || (topic !== undefined && summary !== ''), signals });
    if (summary) {
      goals.push({ summary, category: categoryOf(exchange.message, model.category) });
      topic = new Topic(exchange, model.vocabulary);
    } else topic?.add(exchange);
  }
  return { turns: readings, goals: goals.length === 0 && turns.length > 0 ? [idleGoal(turns)] : goals };
}

/** Names such as `reportExport` are read as their words. */
export function categorise(text: string, model: TextModel): string {
  const words = excerptOf(text).replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
  return words && categoryOf(readMessage(words, model.vocabulary), model.category);
}
