import type { Recorder } from '../tracing/recorder.ts';

export function retrieve(recorder: Recorder, source: string, query: string, returned: number): void {
  recorder.span({
    name: `retrieval ${source}`,
    // A search that finds nothing is also suspiciously quick.
    ms: returned ? 190 : 3,
    attributes: {
      'gen_ai.operation.name': 'retrieval',
      'gen_ai.data_source.id': source,
      'gen_ai.retrieval.query.text': query,
      'chunks.requested': 8,
      'chunks.returned': returned,
      'chunks.min_score': returned ? recorder.random.int(72, 88) / 100 : undefined,
    },
  });
}

/** A branch in the app's own code, which takes `above` when the score passes the threshold. */
export function decide(
  recorder: Recorder,
  name: string,
  { score, threshold, above, below }: { score: number; threshold: number; above: string; below: string },
): void {
  const [taken, other] = score > threshold ? [above, below] : [below, above];
  recorder.span({
    name,
    attributes: {
      'spanfold.decision.taken': taken,
      'spanfold.decision.not_taken': [other],
      'spanfold.decision.score': score,
      'spanfold.decision.threshold': threshold,
    },
  });
}
