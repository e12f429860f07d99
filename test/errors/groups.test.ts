import { describe, expect, test } from 'vitest';
import { maskMessage, operationName } from '../../src/analysis/errors/index.ts';
import { ABORT, agent, analyse, ask, BOOM, request, span, tool } from '../stretch/made-up.ts';

const errorOf = (thrown) => span('checkout', 0, { thrown: { type: 'CartError', ...thrown } }).error;
const groups = (errors) => new Set(errors.map((error) => error.fingerprint)).size;
const withFrames = (...frames) =>
  errorOf({ message: 'Empty', stack: ['CartError: Empty', ...frames].join('\n    at ') });

describe('by stack', () => {
  test.each([
    ['line numbers', 'total (/app/src/cart.js:1:2)', 'total (/app/src/cart.js:30:4)'],
    ['deploy folders', 'total (/srv/releases/20261210/src/cart.js:1:2)', 'total (/var/task/src/cart.js:1:2)'],
    ['deploy folders with no source folder', 'total (/usr/src/app/cart.js:1:2)', 'total (/srv/blue/cart.js:1:2)'],
    ['a file URL', 'total (file:///app/src/cart.js:1:2)', 'total (/app/src/cart.js:1:2)'],
    [
      'bundle hashes',
      'total (https://a.test/assets/main-B3xk9Qz1.js:1:2)',
      'total (https://a.test/assets/main.3f2a9c1e.js?v=2:1:9)',
    ],
    ['async', 'async total (/app/src/cart.js:1:2)', 'Object.total [as sum] (/app/src/cart.js:1:2)'],
    ['async with no name', 'async file:///app/src/cart.mjs:1:2', '/app/src/cart.mjs:1:2'],
    ['Windows paths', 'total (C:\\app\\src\\cart.js:1:2)', 'total (/app/src/cart.js:1:2)'],
  ])('%s do not split a group', (_, one, other) => {
    expect(withFrames(one).method).toBe('stack');
    expect(withFrames(one).fingerprint).toBe(withFrames(other).fingerprint);
  });

  test('another function, file, folder or type is another group', () => {
    const frames = [
      'total (/a/src/cart.js:1:2)',
      'tax (/a/src/cart.js:1:2)',
      'total (/a/src/order.js:1:2)',
      'total (/a/src/old/cart.js:1:2)',
    ];
    const otherType = errorOf({ type: 'TypeError', stack: `TypeError\n    at ${frames[0]}` });
    expect(groups([...frames.map((frame) => withFrames(frame)), otherType])).toBe(5);
  });

  test('only the top three own frames count', () => {
    const own = (...names) => withFrames(...names.map((name) => `${name} (/app/src/cart.js:1:2)`));
    expect(groups([own('a', 'b', 'c', 'd'), own('a', 'b', 'c', 'e')])).toBe(1);
    expect(groups([own('a', 'b', 'c'), own('a', 'b', 'e')])).toBe(2);
  });

  test("Firefox's frames are read", () => {
    expect(errorOf({ stack: 'total@https://a.test/cart.js:1:2' }).fingerprint).toBe(
      withFrames('total (/cart.js:5:6)').fingerprint,
    );
  });

  test.each([
    'Error\n    at get (/app/node_modules/got/index.js:1:2)\n    at tick (node:internal/timers:5:6)\n    at Array.map (<anonymous>)',
    'Traceback (most recent call last):\n  File "/app/cart.py", line 3, in total\nCartError: Empty',
    'CartError: Empty\n\tat com.shop.Cart.total(Cart.java:12)',
  ])('a stack with no JavaScript of the app groups by message', (stack) => {
    expect(errorOf({ message: 'Empty', stack }).method).toBe('message');
  });
});

describe('by message', () => {
  test.each([
    ['Invoice 3f2b8c1e-7a4d-4e19-9c55-0b6d2f8a1e77 is missing', 'Invoice 17 is missing'],
    ['Order 404 is locked', 'Order ORD-9012 is locked'],
    ['Waited 500 ms at 2026-12-10T09:00:01.5Z', 'Waited 1,250.5 ms at 2026-12-11T19:30:00Z'],
    ["Cannot open 'notes.txt'", "Cannot open 'Q3 report.final.pdf'"],
    ['Cannot open budget.xlsx', 'Cannot open /home/ana/plan.md'],
    ['No route for GET /api/carts/mine', 'No route for GET /health'],
    ['Fetching https://a.test/x?y=1 failed', 'Fetching http://b.test failed'],
    ['Cannot parse "the quick brown fox jumps over it"', 'Cannot parse "pack my box with five dozen jugs"'],
    ['No user [EMAIL_0123456789abcdef]', 'No user [EMAIL_abcdefabcdefabcd]'],
    ['No customer cus_NffrFeUfNV2Hib', 'No customer cus_QwErTyUIopASdfGH'],
    ['Invoice 404 not found', 'Invoice 17 not found'],
    ['Limit 30000, Requested 480', 'Limit 30000, Requested 1200'],
    ['Rows 1, 2, 3 clash', 'Rows 8 clash'],
  ])('%s groups with %s', (one, other) => {
    expect(maskMessage(one)).toBe(maskMessage(other));
  });

  test.each([
    ['Request failed with status code 400', 'Request failed with status code 409'],
    ['Billing API 409', 'Billing API 504'],
    ['The gateway answered 502', 'The gateway answered 504'],
    ['Upstream failed (HTTP 500)', 'Upstream failed (HTTP 503)'],
    ['429 from the search service', '500 from the search service'],
    ['Query failed with code 23505', 'Query failed with code 40001'],
    ['connect ECONNREFUSED', 'connect ETIMEDOUT'],
    ['ORA-00942: failed', 'ORA-00001: failed'],
    ["Cannot read properties of undefined (reading 'items')", "Cannot read properties of undefined (reading 'total')"],
    [
      '{"error":{"message":"The cart has no items left in it"}}',
      '{"error":{"message":"The card was declined by its bank"}}',
    ],
  ])('%s stays apart from %s', (one, other) => {
    expect(groups([errorOf({ message: one }), errorOf({ message: other })])).toBe(2);
  });

  test('a tool with no exception groups by its name and its result', () => {
    const failing = (name, text) =>
      tool(name, 0, { 'gen_ai.tool.call.result': { isError: true, content: [{ type: 'text', text }] } }).error;
    expect(groups([failing('find', 'No order 17'), failing('find', 'No order 9012')])).toBe(1);
    expect(groups([failing('find', 'No order 17'), failing('ship', 'No order 17'), failing('find', 'Offline')])).toBe(
      3,
    );
  });
});

test('with no stack or message, the type and cause make the group', () => {
  expect(errorOf({}).method).toBe('cause');
  expect(groups([errorOf({}), errorOf({}), span('x', 0, { failed: '', 'error.type': 'CartError' }).error])).toBe(2);
  expect(groups([request(0, 500).error, request(0, 503).error])).toBe(2);
});

test('fingerprints do not move without a new version', () => {
  const errors = [withFrames('total (/app/src/cart.js:1:2)'), errorOf({ message: 'No cart 17' }), errorOf({})];
  expect(errors.map((error) => error.fingerprint)).toMatchInlineSnapshot(`
    [
      "v1-a1a616fc11379c99",
      "v1-e44bfd6627ec9b75",
      "v1-6818b49e679b6cf7",
    ]
  `);
});

describe("a stretch's failures", () => {
  const counted = (...spans) => analyse(spans).failures.map((row) => [row.cause, row.failures]);

  test('one that parents repeat counts once in groups, and on each span in the error count', () => {
    const server = request(0, 500, { failed: '', took: 9 });
    const outer = span('answer', 1, {
      parent: server,
      thrown: { type: 'Wrapped', message: `Failed: ${BOOM.message}` },
    });
    const run = agent('helper', 2, { parent: outer, thrown: BOOM });
    const step = span('step', 2, { parent: run });
    const row = analyse([server, outer, run, step, tool('draw', 3, { parent: step, thrown: BOOM })]);
    expect(row.failures).toMatchObject([{ cause: 'tool_error', failures: 1 }]);
    expect(row.error_causes).toEqual({ http_5xx: 1, exception: 2, tool_error: 1 });
  });

  test("a parent's own failure counts beside its child's, and so do siblings", () => {
    const parent = span('save', 0, { thrown: { type: 'SaveError', message: 'Nothing to save' } });
    const children = [1, 2].map((at) => span('draw', at, { parent, thrown: BOOM }));
    expect(counted(parent, children)).toEqual([
      ['exception', 1],
      ['exception', 2],
    ]);
  });

  test('causes that stay out of error rates form no group, and hide no failure above them', () => {
    const server = request(0, 500, { failed: '' });
    expect(counted(server, request(0.1, 404, { parent: server }), ask('Hi', 5, { thrown: ABORT }))).toEqual([
      ['http_5xx', 1],
    ]);
  });

  test('each falls on its own day', () => {
    const { failures } = analyse([14.9, 15.1].map((hours) => span('draw', hours * 3600, { thrown: BOOM })));
    expect(failures.map((row) => new Date(row.day * 86_400_000).getUTCDate())).toEqual([10, 11]);
  });
});

test.each([
  ['GET /orders/123/items/7', 'GET /orders/<id>/items/<id>'],
  ['GET /orders/ORD-123?full=1', 'GET /orders/<id>?<id>'],
  ['Crew_788cc2f4-02cb-4a1b-96ef-cf6f84c3d3d4.kickoff', 'Crew_<id>.kickoff'],
  ['load cus_NffrFeUfNV2Hib7', 'load cus_<id>'],
  ['job.48211.run', 'job.<id>.run'],
  ['step 2', 'step <id>'],
  ['GET /api/v2/s3/oauth2', 'GET /api/v2/s3/oauth2'],
  ['chat claude-sonnet-4-5-20250929', 'chat claude-sonnet-4-5-20250929'],
  ['invoke_agent gpt-4o-mini', 'invoke_agent gpt-4o-mini'],
])('the operation of %s is %s', (name, operation) => {
  expect(operationName(name)).toBe(operation);
});
