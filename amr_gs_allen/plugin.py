"""The one module that AllenNLP imports to find our registered names."""

# ruff: noqa: F401
import amr_gs_allen.answer_selection.ensemble
import amr_gs_allen.answer_selection.model
import amr_gs_allen.answer_selection.predictor
import amr_gs_allen.answer_selection.reader
import amr_gs_allen.chunking.model
import amr_gs_allen.chunking.predictor
import amr_gs_allen.chunking.reader
import amr_gs_allen.data.annotators
import amr_gs_allen.data.augmentation.names
import amr_gs_allen.data.augmentation.surface
import amr_gs_allen.data.augmentation.values
import amr_gs_allen.data.copying.base
import amr_gs_allen.data.copying.derivation
import amr_gs_allen.data.copying.spans
import amr_gs_allen.data.loader
import amr_gs_allen.data.transforms
import amr_gs_allen.models.parser
import amr_gs_allen.modules.pretrained
import amr_gs_allen.predictors.amr
import amr_gs_allen.training.calibration
import amr_gs_allen.training.lbfgs
import amr_gs_allen.training.metrics
import amr_gs_allen.training.optimizer
import amr_gs_allen.training.sibling_order
import amr_gs_allen.training.trainer
