// NP chunking by a maximum-entropy Markov model.
local chunker = import 'lib/chunking.libsonnet';

chunker({ type: 'memm' }, [0.5, 2, 8])
