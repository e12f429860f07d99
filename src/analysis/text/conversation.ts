/** One exchange of a chat. Either text is '' when it was not recorded, and may hold redaction placeholders. */
export interface Turn {
  /** The user's message, cut to about 600 characters. */
  user: string;
  /** The AI's reply to it, cut to about 200 characters. */
  reply: string;
}

/** What a turn expresses. `error_or_tool_issue` is read from the reply, the others from the user's message. */
export const TEXT_SIGNALS = [
  'delight',
  'helped',
  'frustration',
  'confusion',
  'wants_human',
  'error_or_tool_issue',
] as const;
export type TextSignal = (typeof TEXT_SIGNALS)[number];

export interface TurnReading {
  startsTask: boolean;
  signals: TextSignal[];
}

/** What the user set out to do. Both fields are '' when none of the task's messages was recorded. */
export interface Goal {
  summary: string;
  category: string;
}

export interface ConversationReading {
  /** One for each turn. The first always starts a task. */
  turns: TurnReading[];
  /** One for each turn that starts a task, in order. */
  goals: Goal[];
}

/** Synchronous and deterministic: the same turns always give the same reading. */
export type ConversationReader = (turns: readonly Turn[]) => ConversationReading;

/** Names the kind of work in a statement of intent or a list of action or tool names; '' for an empty text. */
export type Categoriser = (text: string) => string;
