// A row of Table 1 on a few thousand public graphs: ROW is full, no_bert, no_recategorization or plain.
local rows = {
  full: import 'paper_full.jsonnet',
  no_bert: import 'paper_no_bert.jsonnet',
  no_recategorization: import 'paper_no_recategorization.jsonnet',
  plain: import 'paper_plain.jsonnet',
};

rows[(import 'lib/env.libsonnet').required('ROW')] + (import 'lib/small_corpus.libsonnet') + {
  max_tokens:: 1200,
  rate:: 4e-4,
  warmup:: 300,
  epochs:: 25,
  trainer+: { num_gradient_accumulation_steps: 1 },
}
