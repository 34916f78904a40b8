// The paper's model with neither graph re-categorization nor BERT.
(import 'lib/paper.libsonnet') { bert:: null, recategorize:: false }
