export { createTrajectoryReader, type Trajectories, type TrajectoryReader } from './build.ts';
export { formatCost, formatDuration, plural } from './format.ts';
export { DATA_NOTICE, markData, markName } from './mark-data.ts';
export { renderFullStep, renderTrajectory } from './render.ts';
export * from './steps.ts';
