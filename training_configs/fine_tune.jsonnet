// Adapts the bundled model to your corpus. New concepts and roles join its vocabulary.
(import 'lib/bundled.libsonnet') {
  max_tokens:: 400,
  epochs:: 20,
  rate:: 6e-4,
  encoder_rate:: 1e-4,
  warmup:: 10,

  vocabulary: { type: 'amr', extend: 'bundled', min_input_count: 2, min_output_count: 1 },
  data_loader+: { random_order: 0 },
  model+: {
    pretrained_file: 'bundled',
    sequence_encoder+: { inputs+: { bert+: { pretrained_file: null } } },
  },
  trainer+: { validate_every: 4 },
}
