import { SingleBar } from 'cli-progress';

/** Runs `work` under a progress bar, which shows only when standard error is a terminal. */
export async function withProgress<Result>(
  label: string,
  total: number,
  work: (advance: (amount: number) => void) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: `${label.padEnd(9)} {bar} {percentage}%  {eta_formatted} left`,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
  });
  if (total > 0) bar.start(total, 0);
  try {
    return await work((amount) => bar.increment(amount));
  } finally {
    bar.stop();
  }
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
