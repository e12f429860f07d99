// CPU time of the offline reader and of clustering. Usage: npx tsx benchmarks/micro/text.ts
import { clusterIntents } from '../../src/analysis/clusters/index.ts';
import { clusterSettings } from '../../src/analysis/clusters/settings.ts';
import type { Turn } from '../../src/analysis/text/conversation.ts';
import { loadOfflineReader, textModel } from '../../src/text-model/index.ts';
import { productChat } from '../../training/chats.ts';
import { Random } from '../../training/random.ts';

function microseconds(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

function report(name: string, items: number, work: () => void): void {
  const runs = Array.from({ length: 5 }, () => microseconds(work) / items).sort((a, b) => a - b);
  console.log(`${name}: ${runs[2]?.toFixed(1)} µs`);
}

console.log(`loading the model: ${(microseconds(textModel) / 1000).toFixed(0)} ms`);

const random = new Random(1);
const read = loadOfflineReader();
// Through JSON, so that the strings are flat, as those read from storage are.
const flat = (chats: Turn[][]): Turn[][] => JSON.parse(JSON.stringify(chats));
const chats = flat(Array.from({ length: 4000 }, () => productChat(random)));
const fill = (text: string, length: number) => `${text} `.repeat(length).slice(0, length);
const longChats = flat(
  chats.map((chat) => chat.map(({ user, reply }) => ({ user: fill(user, 600), reply: fill(reply, 200) }))),
);
const messages = chats.flat();

report('a short message and its reply', messages.length, () => chats.map(read));
report('a message and a reply of full length', messages.length, () => longChats.map(read));

const texts = new Set(messages.map(({ user }) => `${user} ${random.pick(messages).user}`));
const intents = [...texts].slice(0, 10_000).map((text, index) => ({ key: String(index), text, tasks: 1 }));
const settings = clusterSettings.parse({});
report('clustering a new intent', intents.length, () => clusterIntents(intents, [], textModel().vocabulary, settings));
