// NP chunking by a conditional random field.
local chunker = import 'lib/chunking.libsonnet';

chunker({ type: 'crf' }, [2, 8])
