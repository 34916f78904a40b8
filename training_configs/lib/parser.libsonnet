// The graph-sequence parser. A config changes the hidden fields (::), which start as the paper's.
local env = import 'env.libsonnet';

{
  // Sizes: the paper's Table 3.
  dim:: 512,
  heads:: 8,
  feed_forward:: 1024,
  sentence_layers:: 4,
  graph_layers:: 2,
  concept_dim:: 300,
  biaffine_dim:: 100,
  rounds:: 4,
  dropout:: 0.2,
  masking:: 0.33,
  characters:: { character_dim: 32, filters: 256, width: 3, dim: 128 },

  // Inputs.
  annotator:: 'lookup',
  tags:: { lemma: 300 },
  bert:: null,
  transforms:: ['wiki', 'senses'],

  // The departures from the paper that docs/model.md describes.
  knows_words:: false,
  knows_edges:: false,

  max_tokens:: 4444,
  epochs:: 100,

  local transformer = { dim: $.dim, heads: $.heads, feed_forward: $.feed_forward, dropout: $.dropout },

  train_data_path: env.required('TRAIN_DATA'),
  validation_data_path: env.required('DEV_DATA'),
  dataset_reader: { type: 'amr', annotator: $.annotator, skip_malformed: true },
  validation_dataset_reader: { type: 'amr', annotator: $.annotator },
  data_loader: { type: 'amr', max_tokens: $.max_tokens, shuffle: true, random_order: 0.5 },
  validation_data_loader: { type: 'amr', max_tokens: 4096 },
  datasets_for_vocab_creation: ['train'],

  vocabulary: {
    type: 'amr',
    transforms: $.transforms,
    copy_channels: ['lemma', 'token'],
    word_pieces: if $.bert != null then { model_name: $.bert },
  },

  model: {
    type: 'graph_sequence',
    sequence_encoder: transformer {
      layers: $.sentence_layers,
      attention_dropout: $.dropout,
      inputs: {
        [if $.characters != null then 'characters']: { type: 'characters', cnn: $.characters },
        [if $.bert != null then 'bert']: { type: 'pretrained', pretrained_file: $.bert },
      } + {
        [tag]: { type: 'tag', tag: tag, dim: $.tags[tag], masking: $.masking }
        for tag in std.objectFields($.tags)
      },
    },
    decoder: {
      graph_encoder: transformer {
        layers: $.graph_layers,
        concept_dim: $.concept_dim,
        characters: $.characters,
        masking: $.masking,
        words: $.knows_words,
        edges: $.knows_edges,
      },
      inference: {
        rounds: $.rounds,
        from_last_node: $.knows_edges,
        concept_solver: {
          dim: $.dim,
          feed_forward: $.feed_forward,
          concept_dim: $.concept_dim,
          dropout: $.dropout,
          word_switch: $.knows_words,
          coverage: $.knows_words,
        },
        relation_solver: transformer,
      },
      edge_scorer: if $.knows_edges then transformer { type: 'after_concept' } else 'attention',
      label_classifier: { dim: $.dim, hidden: $.biaffine_dim, dropout: $.dropout },
    },
    search: { beam_size: 8, margin: 5, unique_roles: $.knows_edges, score_labels: $.knows_edges },
    metric: { type: 'smatch' },
  },

  trainer: {
    type: 'mixed_precision',
    num_epochs: $.epochs,
    validation_metric: '+smatch',
    patience: 20,
    grad_norm: 1.0,
    optimizer: {
      type: 'fused_adamw',
      lr: 1e-3,
      betas: [0.9, 0.999],
      eps: 1e-6,
      weight_decay: 1e-4,
      parameter_groups: [[['bias$', 'norm\\.weight$'], { weight_decay: 0 }]],
    },
    learning_rate_scheduler: { type: 'noam', model_size: $.dim, warmup_steps: 2000 },
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
    callbacks: [
      { type: 'fix_sibling_order', after_updates: 50000, after_share: 0.85 },
      { type: 'calibrate' },
      { type: 'tensorboard', should_log_parameter_statistics: false },
    ],
  },
}
