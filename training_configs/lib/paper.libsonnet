// Cai and Lam's experiments: Table 3's sizes and their schedule, on the corpus that you hold.
local env = import 'env.libsonnet';

(import 'parser.libsonnet') {
  recategorize:: true,
  bert:: 'google-bert/bert-base-cased',
  // "given" reads the ::tokens, ::lemmas, ::pos_tags and ::ner_tags of an annotated corpus.
  annotator:: env.optional('ANNOTATOR', 'spacy'),
  tags:: { lemma: 300, pos: 32, entity: 16 },
  transforms:: ['wiki'] + (if $.recategorize then ['recategorize', 'polarity'] else []) + [
    { type: 'senses', frames: env.optional('PROPBANK_FRAMES', null) },
  ],
  // 60,000 updates or so on AMR 2.0, each of eight batches.
  epochs:: 1500,

  vocabulary+: { min_label_count: 5 },
  trainer+: { num_gradient_accumulation_steps: 8, validate_every: 20 },
}
