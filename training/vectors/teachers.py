"""The two sentence models that the word vectors are distilled from."""

import hashlib
import os
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH, HEADS, MULTILINGUAL_LAYERS = 384, 12, 12
BATCH, MAX_TOKENS = 64, 48
CACHE = Path(os.environ.get("TEACHER_CACHE", Path(__file__).parent.parent / ".cache"))


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def tokenizer(model):
    loaded = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    loaded.no_padding()
    loaded.enable_truncation(MAX_TOKENS)
    return loaded


def embed(model, load, texts):
    """Mean-pooled unit vectors. Texts of equal length are batched together, so nothing is padded."""
    stored = CACHE / (hashlib.sha256("\n".join([model, *texts]).encode()).hexdigest()[:16] + ".npy")
    if not stored.exists():
        forward, encode = load(), tokenizer(model).encode
        ids = [encode(text).ids for text in texts]
        lengths = np.array([len(row) for row in ids])
        vectors = np.zeros((len(texts), WIDTH), np.float16)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.split(rows, range(BATCH, len(rows), BATCH)):
                vectors[batch] = unit(forward(np.array([ids[row] for row in batch])).mean(1))
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(stored, vectors)
    return np.load(stored).astype(np.float32)


def load_english():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(ENGLISH, "onnx/model_quantized.onnx"), options)
    return lambda ids: session.run(
        None, {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    )[0]


def load_multilingual():
    """BERT's forward pass in numpy, which spares the rebuild a deep-learning framework."""
    weights = load_file(hf_hub_download(MULTILINGUAL, "model.safetensors"))

    def dense(x, name):
        return x @ weights[name + ".weight"].T + weights[name + ".bias"]

    def norm(x, name):
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + 1e-12)
        return x * weights[name + ".LayerNorm.weight"] + weights[name + ".LayerNorm.bias"]

    def forward(ids):
        count, length = ids.shape
        table = lambda name: weights[f"embeddings.{name}_embeddings.weight"]
        x = norm(table("word")[ids] + table("position")[:length] + table("token_type")[0], "embeddings")
        x = x.reshape(-1, WIDTH)
        for layer in (f"encoder.layer.{index}." for index in range(MULTILINGUAL_LAYERS)):
            query, key, value = (
                dense(x, layer + "attention.self." + part).reshape(count, length, HEADS, -1).transpose(0, 2, 1, 3)
                for part in ("query", "key", "value")
            )
            scores = query @ key.transpose(0, 1, 3, 2) / (WIDTH / HEADS) ** 0.5
            scores = np.exp(scores - scores.max(-1, keepdims=True))
            mixed = (scores / scores.sum(-1, keepdims=True) @ value).transpose(0, 2, 1, 3).reshape(-1, WIDTH)
            x = norm(x + dense(mixed, layer + "attention.output.dense"), layer + "attention.output")
            inner = dense(x, layer + "intermediate.dense")
            inner *= 0.5 + 0.5 * np.tanh(inner * (0.7978846 + 0.0356774 * inner * inner))
            x = norm(x + dense(inner, layer + "output.dense"), layer + "output")
        return x.reshape(count, length, WIDTH)

    return forward


def embed_english(texts):
    return embed(ENGLISH, load_english, texts)


def embed_multilingual(texts):
    return embed(MULTILINGUAL, load_multilingual, texts)
