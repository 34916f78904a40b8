// NP chunking by a conditional random field.
local chunker = import 'lib/chunking.libsonnet';

chunker({ type: 'crf' }, [0.5, 2, 8])
