import { exchangeOf, Topic } from '../src/analysis/text/boundaries.ts';
import { CATEGORIES, categoryFeatures } from '../src/analysis/text/categories.ts';
import { readMessage, readReply } from '../src/analysis/text/passage.ts';
import { failureFeatures, SIGNAL_CLASSES, type Situation, signalFeatures } from '../src/analysis/text/signals.ts';
import { readVocabulary } from '../src/text-model/assets.ts';
import { productChat, serviceChat } from './chats.ts';
import { byChoices, goalsByProduct, requestsByCategory, services, termsByCategory, word } from './corpus.ts';
import type { Example } from './fit.ts';
import type { Random } from './random.ts';

const vocabulary = readVocabulary();
const goals = goalsByProduct.flat();
const turns = goals.flatMap((goal) => goal.turns);
const requests = byChoices([...requestsByCategory.values()].flat());
const serviceOpenings = [...services.values()].flat().flatMap((line) => line.match(/(?<=^open: ).*/) ?? []);

/** People are free with their last punctuation mark, so it must decide nothing. */
function repunctuate(text: string, random: Random): string {
  if (!random.chance(0.4)) return text;
  const isQuestion = /^(what|how|why|wh[eio]|can|could|is|are|do|does|will|should)/i.test(text);
  return /[\p{L}\d]$/u.test(text) ? text + (isQuestion ? '?' : random.pick([...'....!'])) : text.replace(/[.?]$/, '');
}

export function boundaryExamples(random: Random): Example[] {
  const chat = random.chance(0.28) ? serviceChat(random) : productChat(random);
  const exchanges = chat.map((turn) =>
    exchangeOf(readMessage(repunctuate(turn.user, random), vocabulary), turn.reply, vocabulary),
  );
  let topic: Topic | undefined;
  return exchanges.flatMap((exchange, index) => {
    const startsTask = chat[index]?.startsTask;
    const features = topic?.features(exchange, exchanges[index + 1]);
    if (startsTask) topic = new Topic(exchange, vocabulary);
    else topic?.add(exchange);
    return features ? { features, labels: [startsTask ? 1 : 0] } : [];
  });
}

function neutralMessage(random: Random): string {
  if (random.chance(0.45)) return random.pick(turns).user;
  return word(
    random.chance(0.5)
      ? '{<follow>/<follow>/<follow>/<greeting>}'
      : random.pick(random.chance(0.8) ? requests : serviceOpenings),
    random,
  );
}

function pastedText(random: Random): string {
  const isOutput = random.chance(0.3);
  const line = () => (isOutput ? word('<paste>', random) : random.pick(turns)[random.pick(['user', 'reply'] as const)]);
  return Array.from({ length: random.pick([2, 3, 5]) }, line).join(' ');
}

/** What comes before a "but" is outweighed by what follows it. */
const CONCESSIONS: Record<number, string> = { 2: '<frustration>', 3: '{<helped>/<delight>}', 4: '<helped>' };

/** A word of feeling inside an ordinary message, which teaches that the word alone is no signal. */
function withFeelingWord(random: Random): string {
  const words = neutralMessage(random).split(' ');
  if (words.length < 3) return words.join(' ');
  return words.toSpliced(random.next() * words.length + 0.8, 0, word('<feeling>', random)).join(' ');
}

function withoutSignal(random: Random): [string, Situation] {
  if (random.chance(0.04)) return [word('<problem>', random), random.pick(['opening', 'asked'])];
  if (random.chance(0.03)) return [`${word('<feeling>', random)} ${neutralMessage(random).split(' ').at(-1)}`, 'asked'];
  const makers = [
    neutralMessage,
    neutralMessage,
    withFeelingWord,
    () => word('<none>', random),
    () => word('{<none>/<mention> <remark>}', random),
  ];
  return [random.pick(makers)(random), random.pick(['opening', 'asked', 'answered', 'answered', 'answered'])];
}

function withSignal(label: number, random: Random): [string, Situation] {
  const own = `<${SIGNAL_CLASSES[label]}>`;
  const concession = label in CONCESSIONS && random.chance(0.1) ? `${CONCESSIONS[label]}{,/} but ` : '';
  const text = word(`${concession}${own}${random.chance(0.15) ? `{./,/} ${own}` : ''}`, random);
  return [text, random.chance(0.08) ? random.pick(['opening', 'asked']) : 'answered'];
}

export function signalExamples(random: Random): Example[] {
  const label = random.pick([0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 5]);
  const [text, situation] = label === 0 ? withoutSignal(random) : withSignal(label, random);
  const parts = [text];
  if (random.chance(0.25)) parts.splice(random.chance(0.75) ? 1 : 0, 0, neutralMessage(random));
  if (random.chance(0.15)) parts.splice(random.chance(0.5) ? parts.length : 0, 0, pastedText(random));
  const message = readMessage(repunctuate(parts.join(random.pick(['. ', '. ', ', '])), random), vocabulary);
  return [{ features: signalFeatures(message, situation), labels: [label] }];
}

export function emotionExample(text: string, polarity: string): Example {
  const labels = { positive: [1, 2], negative: [3, 4] }[polarity] ?? [0];
  return { features: signalFeatures(readMessage(text, vocabulary), 'answered'), labels };
}

export function failureExamples(random: Random): Example[] {
  const hasFailed = random.chance(0.3);
  const sound = () => (random.chance(0.5) ? word('<sound_reply>', random) : random.pick(turns).reply);
  const reply = `${hasFailed ? word('<error_or_tool_issue>', random) : sound()} ${random.chance(0.3) ? sound() : ''}`;
  return [{ features: failureFeatures(readReply(reply, vocabulary)), labels: [hasFailed ? 1 : 0] }];
}

const SERVICE_CATEGORIES: Record<string, string> = {
  weather: 'question',
  sights: 'planning',
  bank: 'support',
  music: 'operations',
  calendar: 'operations',
};

const requestsOf = CATEGORIES.map((category) => ({
  written: goals.flatMap((goal) => (goal.category === category ? (goal.turns[0]?.user ?? []) : [])),
  terms: termsByCategory.get(category)?.join(' ').split(' ') ?? [],
  templates: [
    ...byChoices(requestsByCategory.get(category) ?? []),
    ...[...services].flatMap(([service, lines]) =>
      (SERVICE_CATEGORIES[service] ?? 'booking') === category
        ? lines.flatMap((line) => line.match(/(?<=^open: ).*/) ?? [])
        : [],
    ),
  ],
}));

/** A category's terms beside words from any chat, which teaches what to heed in a request on an unseen subject. */
function amongOtherWords(terms: string[], random: Random): string {
  const others = random.pick(turns).user.split(' ').slice(0, 4);
  return random.shuffled([random.pick(terms), random.pick(terms), ...others]).join(' ');
}

export function categoryExamples(random: Random): Example[] {
  return requestsOf.flatMap(({ written, terms, templates }, label) => {
    // Rare kinds of work are shown less often, so that doubt does not fall their way.
    if (!random.chance((written.length + templates.length) / 200)) return [];
    const isWritten = random.chance(written.length / (written.length + templates.length));
    const whole = () => (isWritten ? random.pick(written) : word(random.pick(templates), random));
    const request = random.chance(0.5) ? whole() : amongOtherWords(terms, random);
    const lead = word('{//////<link> /<change> /<greeting>, /<helped>. /<canyou> }', random);
    return {
      features: categoryFeatures(readMessage(repunctuate(`${lead} ${request}`, random), vocabulary)),
      labels: [label],
    };
  });
}
