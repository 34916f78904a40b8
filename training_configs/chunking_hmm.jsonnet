// NP chunking by the trigram HMM alone.
local chunker = import 'lib/chunking.libsonnet';

chunker({ type: 'generative', base_model: { type: 'trigram_hmm' } }, [])
