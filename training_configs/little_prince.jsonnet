// Frozen BERT and a narrow parser on The Little Prince.
(import 'little_prince_no_bert.jsonnet') + {
  bert:: 'google-bert/bert-base-cased',
  knows_edges:: true,
  dim:: 256,
  feed_forward:: 512,
  sentence_layers:: 1,
  concept_dim:: 128,
  biaffine_dim:: 48,
  rounds:: 2,
  dropout:: 0.2,
  rate:: 1e-3,
  epochs:: 30,
}
