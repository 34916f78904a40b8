// NP chunking by a model trained for pseudolikelihood.
local chunker = import 'lib/chunking.libsonnet';

chunker({ type: 'pseudolikelihood' }, [0.5, 2])
