import { type Baseline, buildBaseline, findOddities } from '../analysis/findings/index.ts';
import { decodeShape } from '../analysis/runs/shape.ts';
import type { DerivedTable } from './derived-table.ts';
import { changedRuns, type OddRun, replaceFindings, updateBaselines, updatedBaselines } from './findings-store.ts';

const NO_BASELINE = buildBaseline([], 1);

/** The work grows with the changed runs and their agents, not with history. */
export const runFindings: DerivedTable = {
  name: 'run_findings',
  async refresh(db, changed, { findings: settings }) {
    await updateBaselines(db, changed, settings.baselineRuns);
    const baselines = new Map<string, Baseline>();
    for await (const [agentKey, shapes] of updatedBaselines(db, changed)) {
      baselines.set(agentKey, buildBaseline(shapes.map(decodeShape), settings.minSamples));
    }

    const found: OddRun[] = [];
    for await (const [agentKey, bucket, session_id, run_id, expires, shape] of changedRuns(db, changed)) {
      const findings = findOddities(decodeShape(shape), baselines.get(agentKey) ?? NO_BASELINE, settings);
      if (findings.length > 0) found.push({ bucket, session_id, run_id, findings, expires });
    }
    await replaceFindings(db, changed, found);
  },
};
