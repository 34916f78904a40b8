// The paper's model with BERT, without graph re-categorization.
(import 'lib/paper.libsonnet') { recategorize:: false }
