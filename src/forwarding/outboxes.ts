import type { Context } from '../service/context.ts';
import { Outbox } from './outbox.ts';
import { createTarget, type Target } from './target.ts';

const LAG_REPORT_MS = 1000;

/** An outbox for each target in the settings, with its lag reported as a metric. */
export function openOutboxes(context: Context): { target: Target; outbox: Outbox }[] {
  const { targets, requestBytes } = context.settings.forwarding;
  return Object.entries(targets).map(([name, settings]) => {
    const target = createTarget(name, settings, context);
    const outbox = new Outbox(target, requestBytes);
    const report = setInterval(() => {
      const now = Date.now();
      context.metrics.forwardLagSeconds.set({ target: name }, Math.max(now - (outbox.oldestMs() ?? now), 0) / 1000);
    }, LAG_REPORT_MS);
    context.onStop(async () => clearInterval(report));
    return { target, outbox };
  });
}
