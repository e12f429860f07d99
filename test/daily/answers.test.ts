import { expect, test } from 'vitest';
import { CAUSES } from '../../src/analysis/errors/index.ts';
import { spanWriterFor } from '../../src/service/assemble.ts';
import { Lane } from '../../src/sessions/lanes.ts';
import { BOOM, span } from '../stretch/made-up.ts';
import { onDay, useStore } from './store.ts';

const world = useStore();

/** Of `users` users who call an operation on a day, the first `failing` fail, with its name as the type. */
const calls = (name, day, users, failing) =>
  Array.from({ length: users }, (_, user) =>
    span(name, onDay(day), {
      'user.id': `u${user}`,
      thrown: user < failing ? { type: name, message: 'Broken' } : undefined,
    }),
  );

test('live_errors shows the failures that count, once each, before their sessions close', async () => {
  const spans = Object.keys(CAUSES).map(
    (cause) => span('draw', 0, { thrown: BOOM, 'spanfold.error.cause': cause }).raw,
  );
  const writer = await spanWriterFor(world.db, world.settings, { lingerMs: 0 });
  const store = (raw, at) => writer.addSpans(raw, Lane.direct, at, Math.floor(Date.now() / 1000) + 3600);
  await store([span('draw', 0, { thrown: BOOM }).raw], Date.now() - 7_200_000);
  await store(spans, Date.now());
  await store(spans, Date.now());
  const counted = Object.keys(CAUSES).filter((cause) => CAUSES[cause].counts);
  expect(await world.select('SELECT error_type, message, causes, failed_spans FROM live_errors')).toEqual([
    [BOOM.type, BOOM.message, counted.sort(), 17],
  ]);
});

test('the most widespread groups, the new ones, and where failures concentrate', async () => {
  await world.send([
    calls('old', -20, 1, 1),
    calls('old', 9, 5, 5),
    calls('old', 10, 5, 4),
    calls('new', 10, 20, 3),
    calls('rare', 10, 2, 2),
    calls('gone', 3, 9, 9),
  ]);
  expect(await world.select('SELECT error_type, users, failures FROM widespread_errors')).toEqual([
    ['old', 5, 9],
    ['new', 3, 3],
  ]);
  expect(await world.select('SELECT error_type, users FROM new_errors')).toEqual([['new', 3]]);
  expect(
    await world.select(
      'SELECT operation, failures, users, failure_rate, share_of_failures, causes FROM error_hotspots',
    ),
  ).toEqual([
    ['old', 9, 5, 0.9, 9 / 14, { exception: 9 }],
    ['new', 3, 3, 0.15, 3 / 14, { exception: 3 }],
    ['rare', 2, 2, 1, 2 / 14, { exception: 2 }],
  ]);
});

test('a trend is a change in the share of affected users that chance does not explain', async () => {
  await world.send([
    [calls('worse', 2, 100, 0), calls('worse', 10, 100, 20)],
    [calls('better', 2, 100, 30), calls('better', 10, 100, 3)],
    [calls('noisy', 2, 100, 5), calls('noisy', 10, 100, 9)],
    [calls('busier', 2, 20, 4), calls('busier', 10, 200, 40)],
    [calls('unlucky', 2, 70, 0), ...[4, 5, 6, 7, 8, 9, 10].map((day) => calls('unlucky', day, 10, 2))],
  ]);
  expect(await world.select('SELECT operation, trend, share_before, share FROM error_trends')).toEqual([
    ['worse', 'rising', 0, 0.2],
    ['better', 'falling', 0.3, 0.03],
  ]);
});
