import { expect, test } from 'vitest';
import { trackOffsets } from '../../src/kafka/offsets.ts';

function setUp() {
  const commits = [];
  const writes = [];
  const offsets = trackOffsets(async (stored) => void commits.push(Object.fromEntries(stored)));
  const take = (partition, offset) => offsets.commitAfter(new Promise((done) => writes.push(done)), partition, offset);
  return { commits, writes, offsets, take };
}

test('an offset waits for every earlier record to be stored', async () => {
  const { commits, writes, offsets, take } = setUp();
  take(0, 1);
  take(0, 2);
  writes[1]();
  await new Promise((done) => setTimeout(done, 20));
  expect(commits).toEqual([]);
  writes[0]();
  await offsets.settled();
  expect(commits).toEqual([{ 0: 2 }]);
});

test('what was taken before a rebalance is not committed after it', async () => {
  const { commits, writes, offsets, take } = setUp();
  take(1, 7);
  offsets.forget();
  take(0, 3);
  for (const finish of writes) finish();
  await offsets.settled();
  expect(commits).toEqual([{ 0: 3 }]);
});
