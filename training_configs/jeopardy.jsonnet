// The Jeopardy model, on TrecQA's own tags and parses. See docs/answer-selection.md.
local env = import 'lib/env.libsonnet';

{
  dataset_reader: { type: 'trecqa' },
  train_data_path: env.required('TRAIN_DATA'),
  validation_data_path: env.required('DEV_DATA'),
  datasets_for_vocab_creation: ['train'],
  model: {
    type: 'jeopardy',
    grammar: { base_weight: 0.1, training_alignments: 'sum', scoring_alignments: 'sum' },
  },
  data_loader: { batch_size: 16 },
  trainer: { type: 'lbfgs', validation_metric: '+map', regularizers: [0.1], max_iterations: 100 },
}
