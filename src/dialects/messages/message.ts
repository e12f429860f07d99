export type Role = 'system' | 'user' | 'assistant' | 'tool';

/** One message in any provider's format. */
export interface Message {
  role: Role;
  text: string;
  calls: CallPart[];
  results: ResultPart[];
  finish?: string | undefined;
  /** It holds a summary that stands for earlier messages. */
  compaction?: boolean;
}

export interface CallPart {
  id: string | undefined;
  name: string;
  /** JSON text or a JSON value. */
  input: unknown;
}

export interface ResultPart {
  id: string | undefined;
  name: string | undefined;
  output: unknown;
  /** The message itself marks it as an error. */
  failed: boolean;
}

/** The messages of a request. Each is parsed only when read, since most of them were sent before. */
export interface History {
  roles: readonly Role[];
  read(position: number): Message;
  /** A cheap test, for skipping a user-role message that carries a tool's result without parsing it. */
  holdsResult?(position: number): boolean;
  /** A length limit took its end away. */
  cut?: boolean;
  /** The emitter leaves tool calls out of its outputs, so they show only here. */
  onlyRecordOfCalls?: boolean;
}

const ROLES = new Map<string, Role>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['model', 'assistant'],
  ['ai', 'assistant'],
  ['agent', 'assistant'],
  ['tool-call', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
  ['tool-response', 'tool'],
]);

export const toRole = (name: unknown): Role | undefined =>
  typeof name === 'string' ? (ROLES.get(name) ?? ROLES.get(name.toLowerCase().replace('messagerole.', ''))) : undefined;

export const textMessage = (role: Role, text: string): Message => ({
  role,
  text,
  calls: [],
  results: [],
  finish: undefined,
});

export const listHistory = (messages: readonly Message[]): History => ({
  roles: messages.map((message) => message.role),
  read: (position) => messages[position] as Message,
});
