// The paper's sizes, without BERT, on The Little Prince. The benchmarks time this model.
(import 'lib/parser.libsonnet') + (import 'lib/small_corpus.libsonnet') + {
  transforms:: [{ type: 'wiki', restore: false }, 'senses'],
  knows_words:: true,
  rate:: 4e-4,
  epochs:: 25,
  model+: { search+: { margin: 2 }, metric+: { ignore_wiki: true } },
}
