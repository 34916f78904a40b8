// The paper's full model: graph re-categorization and BERT.
import 'lib/paper.libsonnet'
