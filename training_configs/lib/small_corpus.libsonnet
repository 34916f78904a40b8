// What a corpus of a few thousand graphs needs: small batches, a short schedule and every concept.
{
  rate:: 1e-3,
  warmup:: 150,
  dropout:: 0.1,
  masking:: 0.2,
  max_tokens:: 600,

  vocabulary+: { min_input_count: 2, min_output_count: 1 },
  trainer+: {
    validate_every: 5,
    optimizer+: { lr: $.rate, betas: [0.9, 0.98], weight_decay: 0.01 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: $.warmup },
  },
}
