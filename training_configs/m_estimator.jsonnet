// NP chunking by M-estimation, on top of a trigram HMM.
local chunker = import 'lib/chunking.libsonnet';

chunker({ type: 'm_estimator', base_model: { type: 'trigram_hmm' } }, [1, 2, 3])
