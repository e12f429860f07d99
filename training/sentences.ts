// Prints the chat-like sentences that the word vectors are fitted on, one a line.
import { productChat, serviceChat } from './chats.ts';
import { word } from './corpus.ts';
import { Random } from './random.ts';

const random = new Random(1);
const sentences = new Set<string>();
for (let round = 0; round < 4000; round++) {
  const chat = round % 8 === 0 ? serviceChat(random) : productChat(random);
  for (const { user, reply } of chat) sentences.add(user).add(reply);
  sentences.add(word('<none>', random));
}
console.log([...sentences].join('\n'));
