// The bundled model's network and search, which training it and fine-tuning it share.
(import 'parser.libsonnet') {
  bert:: 'sentence-transformers/all-MiniLM-L6-v2',
  dim:: 256,
  feed_forward:: 512,
  sentence_layers:: 0,
  graph_layers:: 2,
  concept_dim:: 192,
  biaffine_dim:: 47,
  rounds:: 2,
  dropout:: 0.1,
  masking:: 0.05,
  characters:: null,
  tags:: {},
  knows_words:: true,
  knows_edges:: true,
  rate:: 1.2e-3,
  encoder_rate:: 2e-4,
  warmup:: 300,

  model+: {
    loss_per: 'node',
    sequence_encoder+: {
      scale: 8,
      inputs+: { bert+: { fine_tune: true, letter_case: true, masking: 0.03 } },
    },
    decoder+: { sense_classifier: { dim: $.dim, hidden: 256, dropout: $.dropout } },
    search+: { beam_size: 4, margin: 1.5, length_penalty: 1.0, end_weight: 8 },
    metric+: { ignore_wiki: true },
  },
  trainer+: {
    optimizer+: {
      lr: $.rate,
      betas: [0.9, 0.98],
      weight_decay: 0.05,
      parameter_groups: [
        [['inputs\\.bert\\.'], { lr: $.encoder_rate, weight_decay: 0.01 }],
        [['^decoder.*(bias|norm\\.weight)$'], { weight_decay: 0 }],
      ],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: $.warmup },
  },
}
