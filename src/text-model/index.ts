import type { Categoriser, ConversationReader } from '../analysis/text/conversation.ts';
import type { TextModel } from '../analysis/text/model.ts';
import { categorise, readConversation } from '../analysis/text/offline-reader.ts';
import { readNetwork, readVocabulary } from './assets.ts';

let loaded: TextModel | undefined;

/** Read on first use, so a process that sees no text never pays for it. */
export function textModel(): TextModel {
  loaded ??= {
    vocabulary: readVocabulary(),
    boundary: readNetwork('boundary'),
    signal: readNetwork('signal'),
    failure: readNetwork('failure'),
    category: readNetwork('category'),
  };
  return loaded;
}

export const loadOfflineReader = (): ConversationReader => (turns) => readConversation(turns, textModel());

export const loadCategoriser = (): Categoriser => (text) => categorise(text, textModel());
