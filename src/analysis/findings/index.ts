export { type Baseline, buildBaseline } from './baseline.ts';
export { type ComparedRun, describeFinding, type Explanation, explainRun, renderExplanation } from './explain.ts';
export { type Finding, findOddities } from './find.ts';
export { type FindingSettings, findingSettings } from './settings.ts';
