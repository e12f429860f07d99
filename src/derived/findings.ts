import { type Baseline, buildBaseline, findOddities } from '../analysis/findings/index.ts';
import { decodeShape } from '../analysis/runs/shape.ts';
import type { DerivedTable } from './derived-table.ts';
import { eachBaseline, hasChangedRuns, judgeChangedRuns, replaceFindings, updateBaselines } from './findings-store.ts';

const NO_BASELINE = buildBaseline([], 1);

/** The work grows with the changed runs and their agents, not with history. */
export const runFindings: DerivedTable = {
  name: 'run_findings',
  async refresh(db, changed, { findings: settings }) {
    if (!(await hasChangedRuns(db, changed))) return replaceFindings(db, changed, []);
    await updateBaselines(db, changed, settings.baselineRuns);
    const baselines = new Map<string, Baseline>();
    await eachBaseline(db, changed, (agentKey, shapes) => {
      baselines.set(agentKey, buildBaseline(shapes.map(decodeShape), settings.minSamples));
    });
    const found = await judgeChangedRuns(db, changed, (agentKey, shape) =>
      findOddities(decodeShape(shape), baselines.get(agentKey) ?? NO_BASELINE, settings),
    );
    await replaceFindings(db, changed, found);
  },
};
