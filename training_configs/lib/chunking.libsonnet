// NP chunking on CoNLL-2000. See docs/chunking.md.
local env = import 'env.libsonnet';

function(estimator, regularizers) {
  dataset_reader: { type: 'conll2000_np' },
  train_data_path: env.required('TRAIN_DATA'),
  // Unset, or the same sentences as TRAIN_DATA: the last `held_out` sentences are the dev data.
  validation_data_path: env.optional('DEV_DATA', null),
  datasets_for_vocab_creation: ['train'],
  vocabulary: { non_padded_namespaces: ['labels'] },
  model: { type: 'np_chunker', estimator: estimator },
  data_loader: { batch_size: 256 },
  trainer: {
    type: 'lbfgs',
    validation_metric: '+f1',
    regularizers: regularizers,
    max_iterations: 100,
    held_out: 900,
  },
}
