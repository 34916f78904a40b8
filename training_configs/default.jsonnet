// The bundled model. TRAIN_DATA and DEV_DATA are the folders that `amr-gs prepare` writes, and
// LEXICON is the folder of PropBank's frames and the AMR project's verbalization lists.
local env = import 'lib/env.libsonnet';
local lexicon(name) = env.required('LEXICON') + '/' + name;
local frames = lexicon('propbank-amr-frames-arg-descr.txt');

(import 'lib/bundled.libsonnet') {
  transforms:: [{ type: 'wiki', restore: false }, 'fold_names'],
  max_tokens:: 1000,
  epochs:: 4,

  dataset_reader+: { weights: { 'gold.txt': 3, 'bio.txt': 2 } },
  data_loader+: {
    random_order: 0,
    num_workers: std.parseInt(env.optional('LOADER_WORKERS', '0')),
    augmenters: [
      { type: 'names', probability: 0.35 },
      { type: 'numbers', probability: 0.5 },
      { type: 'dates', probability: 0.5 },
      { type: 'times', probability: 0.7 },
      { type: 'addresses', probability: 0.5 },
      { type: 'bare_text', probability: 0.08, request_probability: 0.35 },
      { type: 'punctuation', probability: 0.1 },
      { type: 'lowercase', probability: 0.03 },
      { type: 'uppercase', probability: 0.01 },
    ],
  },
  vocabulary+: {
    depth_first: true,
    senses: { frames: frames },
    min_input_count: 5,
    min_output_count: 2,
    common_count: 20,
    min_label_count: 3,
    copy_channels: [
      'lemma',
      'token',
      'word',
      {
        type: 'derivation',
        lexicons: std.map(lexicon, [
          'verbalization-list-v1.06.txt',
          'morph-verbalization-v1.01.txt',
          'propbank-rolesets.jsonl',
        ]),
      },
      { type: 'phrase', frames: frames },
      'compound',
      'number',
      'name',
    ],
  },
}
