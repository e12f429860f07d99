import type { History, Message, ResultPart } from './message.ts';

/** What a request adds to the conversation that it re-sends. */
export interface NewInput {
  /** The last message that a person wrote, with its position among the user-role messages. */
  user: { text: string; turn: number; resent: boolean } | undefined;
  /** The tool results after the model's last message. */
  results: ResultPart[];
  /** Whether a missing `user` means that there is none, as opposed to one that was not recorded. */
  complete: boolean;
  compacted: boolean;
}

/** What frameworks write in the user's role. */
const FRAMEWORK_TEXT = /^(?:For context:|Observation:|<system-reminder>[\s\S]*<\/system-reminder>\s*$)/;

export function newInput(history: History): NewInput {
  const { roles } = history;
  const found: NewInput = { user: undefined, results: [], complete: !history.cut, compacted: false };
  const tail: Message[] = [];
  // A request may end with the first words of the answer, which is not an earlier answer.
  const last = roles.at(-1) === 'assistant' && !history.cut ? roles.length - 2 : roles.length - 1;
  let answered = false;
  let resent = false;

  for (let position = last; position >= 0; position--) {
    const role = roles[position];
    if (role === 'assistant') answered = true;
    if (role === 'assistant' || role === 'system') continue;
    if (answered && (found.user || history.cut)) break;
    if (answered && (role === 'tool' || history.holdsResult?.(position))) continue;
    const message = history.read(position);
    if (!answered) tail.push(message);
    if (found.user) continue;
    if (!isFromPerson(message)) {
      resent = true;
      continue;
    }
    found.user = { text: message.text, turn: turnAt(history, position), resent: resent || answered };
  }

  for (const message of tail.reverse()) {
    for (const result of message.results) found.results.push(result);
    found.compacted ||= message.compaction === true;
  }
  return found;
}

const isFromPerson = (message: Message): boolean =>
  message.role === 'user' && message.results.length === 0 && !FRAMEWORK_TEXT.test(message.text);

function turnAt({ roles }: History, position: number): number {
  let turn = 0;
  for (let earlier = 0; earlier <= position; earlier++) if (roles[earlier] === 'user') turn++;
  return turn;
}
