// Adapts the bundled model to your corpus. New concepts and roles join its vocabulary.
(import 'lib/bundled.libsonnet') {
  max_tokens:: 400,
  epochs:: 8,
  rate:: 2e-4,
  encoder_rate:: 5e-5,
  warmup:: 10,

  vocabulary: { type: 'amr', extend: 'bundled', min_input_count: 2, min_output_count: 1 },
  data_loader+: { random_order: 0 },
  model+: {
    pretrained_file: 'bundled',
    sequence_encoder+: { inputs+: { bert+: { pretrained_file: null } } },
  },
  trainer+: { validate_every: 2 },
}
