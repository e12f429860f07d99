import { Chat } from '../tracing/chat.ts';
import type { RecordedSpan } from '../tracing/recorder.ts';
import { rateLimit } from './failures.ts';
import type { Attempt, Goal } from './goal.ts';
import { chasePayment, refundCustomer, writeEmail } from './invoice-goals.ts';
import { analyseRevenue, askForHelp } from './question-goals.ts';
import { reconcileBank } from './reconcile-goal.ts';
import type { Visit } from './visit.ts';

const GOALS: [number, Goal][] = [
  [24, chasePayment],
  [22, reconcileBank],
  [20, askForHelp],
  [13, analyseRevenue],
  [11, writeEmail],
  [10, refundCustomer],
];

const THANKS = [
  'Perfect, thank you!',
  'Great, that is exactly what I needed.',
  'Thanks, that worked.',
  'Brilliant, that saved me an hour.',
];
const COMPLAINTS = [
  'This is useless, you did not do what I asked.',
  'That still does not work. This is really frustrating.',
  'I do not understand. What am I supposed to do now?',
  'Can I talk to a real person, please?',
];
const CHANGES_OF_SUBJECT = ['Different question. ', 'Now something else. ', 'On another topic: ', ''];

/** A chat with one to three goals, each ending in whatever a user does about a good or a bad answer. */
export function converse(visit: Visit): void {
  const { recorder } = visit;
  const { random } = recorder;
  const chat = new Chat(recorder);
  recorder.shared['spanfold.chat.id'] = `chat_${random.hex(8)}`;

  const goals = new Set<Goal>([random.weighted(GOALS)]);
  while (goals.size < 3 && random.chance(0.35)) goals.add(random.weighted(GOALS));
  let opening = '';
  for (const goal of goals) {
    const attempt = goal(visit);
    const lastRequest = pursue(visit, chat, attempt, opening);
    if (!lastRequest) break;
    react(visit, chat, attempt, lastRequest);
    if (!attempt.wentWell && random.chance(0.7)) break;
    opening = random.pick(CHANGES_OF_SUBJECT);
  }
  recorder.shared['spanfold.chat.id'] = undefined;
}

/** Returns the last request to the model, or nothing when the user gave up halfway. */
function pursue(visit: Visit, chat: Chat, { agent, turns }: Attempt, opening: string): RecordedSpan | undefined {
  const { recorder } = visit;
  let lastRequest: RecordedSpan | undefined;
  for (const planned of turns) {
    const turn = lastRequest ? planned : { ...planned, message: opening + planned.message };
    const stopped = { type: 'AbortError', message: 'This operation was aborted' };
    const failure = turn.reply && (rateLimit(visit) ?? (recorder.random.chance(0.025) ? stopped : undefined));
    lastRequest = chat.ask(agent, failure ? { ...turn, failure } : turn);
    recorder.pause(25);
    if (failure) return undefined;
  }
  return lastRequest;
}

function react({ recorder }: Visit, chat: Chat, { agent, wentWell, use }: Attempt, rated: RecordedSpan): void {
  const { random } = recorder;
  const thank = () => chat.ask(agent, { message: random.pick(THANKS), reply: 'Glad to help.' });
  const complain = () =>
    chat.ask(agent, { message: random.pick(COMPLAINTS), reply: 'I am sorry. The support team can take this further.' });
  const rate = () =>
    recorder.span({
      name: 'chat.feedback',
      attributes: {
        'spanfold.feedback.type': wentWell ? 'thumbs_up' : 'thumbs_down',
        'spanfold.feedback.span_id': rated.spanId,
      },
    });
  random.weighted<() => unknown>([
    [40, wentWell ? thank : complain],
    [20, rate],
    [wentWell ? 30 : 0, () => use && recorder.span({ name: use, ms: 90 })],
    [22, () => undefined],
  ])();
  recorder.pause(40);
}
