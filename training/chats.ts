import type { Turn } from '../src/analysis/text/conversation.ts';
import { byChoices, goalsByProduct, requestsByCategory, services, type WrittenGoal, word } from './corpus.ts';
import type { Random } from './random.ts';

interface LabelledTurn extends Turn {
  startsTask: boolean;
}

const allGoals = goalsByProduct.flat();
const requests = byChoices([...requestsByCategory.values()].flat());
const LATIN = /^[\p{Script=Latin}\P{L}]*$/u;

const continuing = (turn: Turn): LabelledTurn => ({ ...turn, startsTask: false });

/** One written goal, cut short or padded with the remarks that fit any goal. */
function pursue(goal: WrittenGoal, random: Random): LabelledTurn[] {
  const remark = (template: string) => ({ user: word(template, random), reply: word('<plain_reply>', random) });
  const kept = random.chance(0.7) ? goal.turns : goal.turns.slice(0, 1 + random.next() * goal.turns.length);
  const turns = kept.flatMap((turn, index) => {
    const lead =
      index > 0 && random.chance(0.15) ? word('{<link>/<link>/<helped>./<frustration>./<delight>.}', random) : '';
    const own = { user: `${lead} ${turn.user}`.trim(), reply: turn.reply };
    if (!random.chance(0.2)) return [own];
    return [
      own,
      remark('{<follow>/<follow>/<follow>/<follow>/<frustration>/<confusion>/<wants_human>/{/<follow>: }<paste>}'),
    ];
  });
  if (random.chance(0.15)) turns.push(remark('{<helped>/<delight>/<farewell>}'));
  return turns.map(continuing);
}

/** A chat with an AI product: one goal or several, mostly from the same product. */
export function productChat(random: Random): LabelledTurn[] {
  const sample = random.pick(allGoals);
  const product = goalsByProduct.find((goals) => goals.includes(sample)) ?? allGoals;
  const goals = random.shuffled(random.chance(0.7) ? product : allGoals).slice(0, random.pick([1, 2, 2, 3, 3]));
  const chat: LabelledTurn[] = [];
  for (const written of goals) {
    const goal = random.chance(0.2)
      ? { category: '', turns: [{ user: word(random.pick(requests), random), reply: word('<plain_reply>', random) }] }
      : written;
    const [first, ...rest] = pursue(goal, random);
    if (!first) continue;
    const hasLead = chat.length > 0 && LATIN.test(first.user) && random.chance(0.35);
    const lead = hasLead ? word('{<change>/<change>/<link>/<link>/<helped>. <link>/<delight>. <change>}', random) : '';
    chat.push({ user: `${lead} ${first.user}`.trim(), reply: first.reply, startsTask: true }, ...rest);
  }
  if (random.chance(0.25))
    return chat.map((turn) => ({ ...turn, reply: `${word('<plain_reply>', random)} ${turn.reply}` }));
  // Replies are often not recorded, or say nothing about the subject.
  return random.chance(0.15) ? chat.map((turn) => ({ ...turn, reply: word('{<plain_reply>/}', random) })) : chat;
}

/** One errand with a booking assistant, as templates of what the user says and what the assistant replies. */
function errand(lines: string[], random: Random): Turn[] {
  const all = (kind: string) => lines.flatMap((line) => (line.startsWith(kind) ? line.slice(kind.length + 2) : []));
  const one = (kind: string) => random.pick(all(kind));
  const turns: Turn[] = [];
  let user = one('open');
  const reply = (text: string, next: string) => {
    turns.push({ user, reply: text });
    user = next;
  };
  const questions = random.shuffled(all('ask'));
  const ask = (probability: number) => {
    if (!random.chance(probability)) return;
    const [question, answer] = questions.pop()?.split(' => ') ?? [];
    const lead = "{///Yes, /I'd like /Let's say /It should be /I think /I need /I want /Please look for }";
    if (question) reply(`{//Sure. /Okay, /I can help with that. }${question}`, `${lead}${answer}`);
  };
  ask(0.7);
  ask(0.4);
  let news = one('offer');
  while (random.chance(0.5)) {
    const wantsAnother = random.chance(0.3);
    reply(news, wantsAnother ? '{/No. /Hmm, }<refine>' : `{//<accept>. }{<detail>/${one('more')}}`);
    news = wantsAnother ? one('offer') : `{<fact>/<fact>/${one('offer')}}`;
  }
  if (random.chance(0.4)) {
    reply(news, '<accept>');
    news = '{<upsell>/<upsell>/<anything_else>}';
  }
  if (random.chance(0.65)) {
    reply(news, `{/<accept>. /<accept>. /<agree>, }{<go_ahead>/${one('commit')}/${one('commit')}{/ <when>/ for <n>}}`);
    ask(0.6);
    const confirmation = `{Please confirm:/To confirm,/So that is/You would like} ${one('confirm')}{./. Is that right?}`;
    if (random.chance(0.3)) reply(confirmation, '<amend>');
    reply(confirmation, `<agree>{//. <detail>/. ${one('more')}}`);
    news = '<booked>';
  }
  if (random.chance(0.4)) {
    reply(news, news.includes('upsell') ? '<decline>' : '{<accept>/<gratitude>/<gratitude>}');
    news = '<anything_else>';
  }
  reply(news, '');
  return turns;
}

/** A chat with a booking assistant, in which each service is a goal. */
export function serviceChat(random: Random): LabelledTurn[] {
  // One trip's errands name the same places and days, which must not make them one goal.
  const shared = new Map(['<city>', '<date>'].map((slot) => [slot, word(slot, random)]));
  const say = (template: string) =>
    word(
      template.replace(/<city>|<date>/g, (slot) => (random.chance(0.6) && shared.get(slot)) || slot),
      random,
    );
  const errands = random.shuffled([...services.values()]).slice(0, random.pick([1, 2, 2, 3]));
  const chat = errands.flatMap((lines, position) =>
    errand(lines, random).map(({ user, reply }, index) => {
      const lead =
        position > 0 && index === 0 ? '{///<accept>. /<accept>. /<gratitude>. /<decline>. /<link> /Yes, }' : '';
      return { user: say(lead + user), reply: say(reply), startsTask: index === 0 };
    }),
  );
  return [...chat, continuing({ user: say('{<farewell>/<gratitude>}'), reply: 'Have a good day.' })];
}
