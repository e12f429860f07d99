import type { Turn } from '../src/analysis/text/conversation.ts';
import { byLength, goalsByProduct, requestsByCategory, services, toTurn, type WrittenGoal, word } from './corpus.ts';
import type { Random } from './random.ts';

export interface LabelledTurn extends Turn {
  startsTask: boolean;
}

const allGoals = goalsByProduct.flat();
const requests = byLength([...requestsByCategory.values()].flat());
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
    return [own, remark('{<follow>/<follow>/<follow>/<follow>/<frustration>/<confusion>/<wants_human>}')];
  });
  if (random.chance(0.15)) turns.push(remark('{<helped>/<delight>/<farewell>}'));
  return turns.map(continuing);
}

/** A chat with an AI product: one goal or several, mostly from the same product. */
export function productChat(random: Random): LabelledTurn[] {
  const product = random.pick(goalsByProduct);
  const goals = random.shuffled(random.chance(0.7) ? product : allGoals).slice(0, random.pick([1, 2, 2, 3, 3]));
  const chat: LabelledTurn[] = [];
  for (const written of goals) {
    const goal = random.chance(0.25)
      ? { category: '', turns: [{ user: word(random.pick(requests), random), reply: word('<plain_reply>', random) }] }
      : written;
    const [first, ...rest] = pursue(goal, random);
    if (!first) continue;
    const hasLead = chat.length > 0 && LATIN.test(first.user) && random.chance(0.35);
    const lead = hasLead ? word('{<change>/<change>/<link>/<link>/<helped>. <link>/<delight>. <change>}', random) : '';
    chat.push({ user: `${lead} ${first.user}`.trim(), reply: first.reply, startsTask: true }, ...rest);
  }
  // Replies are often not recorded, or say nothing about the subject.
  return random.chance(0.15) ? chat.map((turn) => ({ ...turn, reply: word('{<plain_reply>/}', random) })) : chat;
}

/** One errand with a booking assistant, as what the assistant says followed by the user's answer. */
function errand(lines: string[], random: Random): { prompt: string; answer: string }[] {
  const all = (kind: string) => lines.flatMap((line) => (line.startsWith(kind) ? line.slice(kind.length + 2) : []));
  const one = (kind: string) => random.pick(all(kind));
  const steps = random
    .shuffled(all('ask'))
    .filter(() => random.chance(0.7))
    .map((line) => line.replace(' => ', " => {///Yes, /I'd like /Let's say /It should be /I think }"));
  let prompt = one('offer');
  const say = (answer: string, next: string) => {
    steps.push(`${prompt} => ${answer}`);
    prompt = next;
  };
  while (random.chance(0.5)) say(random.chance(0.5) ? one('more') : '<detail>', `{<fact>/${one('offer')}}`);
  if (random.chance(0.4)) say('<accept>', '<upsell>');
  if (random.chance(0.6)) {
    say(`{/<accept>. /<agree>, }${one('commit')}`, `{Please confirm:/To confirm,/So that is} ${one('confirm')}.`);
    if (random.chance(0.3)) say('<amend>', `Okay, ${one('confirm')}. Is that right?`);
    say(`<agree>{//. <detail>/. ${one('more')}}`, '<booked>');
  }
  if (random.chance(0.4)) say(prompt === '<upsell>' ? '<decline>' : '<accept>', '<anything_else>');
  say('', '');
  return [`=> ${one('open')}`, ...steps].map((step) => {
    const { user, reply } = toTurn(` ${step}`);
    return { prompt: word(user, random), answer: word(reply, random) };
  });
}

/** A chat with a booking assistant, in which each service is a goal. */
export function serviceChat(random: Random): LabelledTurn[] {
  const chat: LabelledTurn[] = [];
  for (const lines of random.shuffled([...services.values()]).slice(0, random.pick([1, 2, 2, 3]))) {
    const steps = errand(lines, random);
    const lead = chat.length > 0 ? word('{///<accept>. /<accept>. /<decline>. /<link> /Yes, }', random) : '';
    steps.slice(0, -1).forEach(({ answer }, index) => {
      const user = index === 0 ? `${lead} ${answer}`.trim() : answer;
      chat.push({ user, reply: steps[index + 1]?.prompt ?? '', startsTask: index === 0 });
    });
  }
  return [...chat, continuing({ user: word('<farewell>', random), reply: 'Have a good day.' })];
}
