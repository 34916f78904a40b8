// The Jeopardy model on spaCy's tags and parses, so that it takes raw text.
(import 'jeopardy.jsonnet') + {
  dataset_reader+: { spacy_model: 'en_core_web_sm' },
}
