// A small copy of the paper's model, trained with ROUNDS inference rounds from the seed SEED.
local env = import 'lib/env.libsonnet';
local seed = std.parseInt(env.optional('SEED', '1'));

(import 'lib/parser.libsonnet') + (import 'lib/small_corpus.libsonnet') + {
  rounds:: std.parseInt(env.required('ROUNDS')),
  dim:: 128,
  heads:: 4,
  feed_forward:: 256,
  sentence_layers:: 2,
  graph_layers:: 1,
  concept_dim:: 96,
  biaffine_dim:: 32,
  characters:: { character_dim: 16, filters: 64, dim: 64 },
  tags:: { lemma: 96 },
  transforms:: [{ type: 'wiki', restore: false }, 'senses'],
  rate:: 2e-3,
  epochs:: 20,

  random_seed: seed,
  numpy_seed: seed,
  pytorch_seed: seed,
  model+: { decoder+: { inference+: { relation_solver+: { heads: 8 } } }, metric+: { ignore_wiki: true } },
  trainer+: { validate_every: $.epochs },
}
