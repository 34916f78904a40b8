// The paper's model with graph re-categorization, without BERT.
(import 'lib/paper.libsonnet') { bert:: null }
