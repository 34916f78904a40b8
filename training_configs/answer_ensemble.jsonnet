// The best ranking: the Jeopardy model, word overlap and a pretrained cross-encoder, on raw text.
local jeopardy = import 'jeopardy_spacy.jsonnet';

jeopardy {
  model+: {
    type: 'answer_ensemble',
    grammar_regularizer: jeopardy.trainer.regularizers[0],
    cross_encoder: { model_name: 'cross-encoder/ms-marco-MiniLM-L6-v2' },
  },
  trainer+: { regularizers: [0.01, 1] },
  include_in_archive: ['cross_encoder'],
}
