"""Fits one vector for each word, so that a sentence's sum points where the sentence model's vector does.

Usage: distil.py WORDNET_FOLDER SENTENCES_FILE OUTPUT_FOLDER
"""

import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from sources import foreign_words, published_words, wordnet_sentences, words_of
from teachers import embed_english, embed_multilingual, unit

DIMENSIONS = 128
CHAT_WEIGHT = 2
PRIOR_WEIGHT = 0.7
WHITENING = 0.25
GLOSSARY_TARGETS, GLOSSARY_MIN_SIMILARITY = 16_000, 0.72


def substituted(chat, words, counts):
    """Chat sentences with their rarest word replaced by each word in turn, which shows how much it matters in a request."""
    chance = random.Random(1)
    frames = [frame for frame in map(words_of, chat) if 4 <= len(frame) <= 10]
    sentences = []
    for word in words * 3:
        frame = chance.choice(frames)
        rarest = min(frame, key=counts.get)
        sentences.append(" ".join(word if own == rarest else own for own in frame))
    return sentences


def occurrences(sentences, words):
    index = {word: row for row, word in enumerate(words)}
    pairs = [(row, index[word]) for row, text in enumerate(sentences) for word in set(words_of(text)) if word in index]
    return csr_matrix((np.ones(len(pairs), np.float32), tuple(zip(*pairs))), (len(sentences), len(words)))


def projection(vectors):
    """Onto the principal components, partly whitened so that no few directions decide every similarity."""
    mean = vectors.mean(0)
    variances, axes = np.linalg.eigh(np.cov((vectors - mean).T))
    basis = (axes * np.abs(variances) ** -WHITENING)[:, ::-1][:, :DIMENSIONS].astype(np.float32)
    return lambda rows: unit((rows - mean) @ basis)


def fit(present, targets, weights, prior):
    """Ridge regression towards the prior by conjugate gradients, refitting each sentence's length between rounds."""
    vectors = prior.copy()
    for _ in range(4):
        lengths = np.maximum(np.linalg.norm(present @ vectors, axis=1), 0.3)
        design = csr_matrix(present.multiply((weights / lengths)[:, None]), dtype=np.float32)
        transposed = design.T.tocsr()
        diagonal = np.asarray(design.power(2).sum(0)).T + PRIOR_WEIGHT
        agreement = np.mean(np.sum(unit(present @ vectors) * targets, 1))
        goal = targets * (weights / agreement)[:, None]
        residual = transposed @ (goal - design @ vectors) + PRIOR_WEIGHT * (prior - vectors)
        direction = residual / diagonal
        size = (residual * direction).sum(0)
        for _ in range(6):
            moved = transposed @ (design @ direction) + PRIOR_WEIGHT * direction
            step = size / (direction * moved).sum(0)
            vectors += step * direction
            residual -= step * moved
            size, previous = (residual * residual / diagonal).sum(0), size
            direction = residual / diagonal + size / previous * direction
    return vectors


def glossary(english):
    """Each foreign word with the English word nearest to it in the multilingual model, where one is near."""
    foreign, targets = foreign_words(english), english[:GLOSSARY_TARGETS]
    target_vectors = embed_multilingual(targets)
    mean = target_vectors.mean(0)
    target_vectors = unit(target_vectors - mean)
    vectors = unit(embed_multilingual(list(foreign.values())) - mean)
    # Of two equally near words the commoner is the likelier translation.
    rarity = 0.02 * np.log(np.arange(len(targets), dtype=np.float32) + 100)
    for start in range(0, len(vectors), 2000):
        similarities = vectors[start : start + 2000] @ target_vectors.T
        for word, row in zip(list(foreign)[start : start + 2000], similarities):
            best = np.argmax(row - rarity)
            if row[best] >= GLOSSARY_MIN_SIMILARITY:
                yield word, best


def main(wordnet, sentences_file, output):
    definitions, examples = wordnet_sentences(wordnet)
    chat = [line for line in sentences_file.read_text().splitlines() if line and line.isascii()]
    counts = Counter(word for sentence in chat for word in words_of(sentence))
    published = published_words(definitions + examples)
    foreign = foreign_words(published)
    own = sorted(counts.keys() - set(published) - foreign.keys())
    words = published + own

    groups = [(chat, CHAT_WEIGHT), (examples, 1), (definitions, 1), (substituted(chat, words, counts), 1)]
    embedded = [embed_english(group) for group, _ in groups]
    project = projection(np.vstack([embedded[0], embedded[1][::2], embedded[3][::4]]))
    present = occurrences([sentence for group, _ in groups for sentence in group], words)
    weights = np.concatenate([np.full(len(group), weight**0.5, np.float32) for group, weight in groups])
    frequency = np.asarray(present.mean(0), np.float32).T
    prior = project(np.vstack([embed_english(published), embed_english(own)])) * (0.01 / (0.01 + frequency))
    vectors = fit(present, project(np.vstack(embedded)), weights, prior)

    scale = 127 / np.quantile(np.abs(vectors), 0.9999)
    np.clip(np.rint(vectors * scale), -127, 127).astype(np.int8).tofile(output / "vectors.bin")
    translations = [[] for _ in words]
    for word, row in glossary(published):
        translations[row].append(word)
    (output / "words.txt").write_text("".join(" ".join([word, *more]) + "\n" for word, more in zip(words, translations)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
