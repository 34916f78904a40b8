import string

import pytest
import torch
import transformers

from amr_gs_allen.data.annotators import LookupAnnotator
from amr_gs_allen.data.collate import collate
from amr_gs_allen.modules.grid import Grid


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """A random BERT that spells words letter by letter, in windows of 32 pieces."""
    folder = tmp_path_factory.mktemp("bert")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *string.ascii_lowercase]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=32,
        initializer_range=0.3,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def embed(untrained, bert, texts, training=False):
    model, _ = untrained(f"{{ bert:: '{bert}' }}")
    embedder = model.sequence_encoder.inputs["bert"].train(training)
    embedder._take_weights(str(bert))
    featurizer = model.vocab.featurizer

    def states(texts):
        features = map(featurizer.sentence, LookupAnnotator().annotate(texts))
        words = collate(featurizer, list(features)).to("cpu").words
        grid = Grid.of(words.mask)
        return grid.pad(embedder(words, grid))

    return [states(batch) for batch in texts]


def test_a_word_is_the_mean_of_its_pieces_in_transformers(untrained, bert):
    words = ["the", "boy", "sang", "."]
    (ours,) = embed(untrained, bert, [["a much longer sentence here", " ".join(words)]])
    pieces = transformers.AutoTokenizer.from_pretrained(bert)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    theirs = transformers.AutoModel.from_pretrained(bert)(**pieces).last_hidden_state[0]
    spans = [(0, 1), *map(pieces.word_to_tokens, range(len(words)))]
    expected = torch.stack([theirs[start:end].mean(dim=0) for start, end in spans])
    torch.testing.assert_close(ours[1, :5], expected, atol=1e-4, rtol=0)


def test_a_sentence_longer_than_the_window_is_read_whole(untrained, bert):
    long, changed = embed(untrained, bert, [["word " * 40 + "end"], ["word " * 40 + "fin"]])
    assert long.shape[1] == 42
    assert (long[0].abs().sum(dim=1) > 0).all()
    assert not torch.allclose(long[0, -1], changed[0, -1])


def test_remembered_features_equal_fresh_ones(untrained, bert):
    batches = [["one cat", "two small dogs"], ["two small dogs", "a hen"]]
    remembered, fresh = (embed(untrained, bert, batches, training) for training in (True, False))
    torch.testing.assert_close(remembered, fresh, atol=5e-3, rtol=0)
