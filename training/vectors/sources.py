"""The words and sentences that the teachers are asked about."""

import json
import re
import unicodedata
from collections import Counter
from pathlib import Path

from huggingface_hub import hf_hub_download

from teachers import ENGLISH, MULTILINGUAL, tokenizer

UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]")
FOREIGN_WORDS = 90_000


def fold(word):
    """Lower case, with the accents of Latin letters removed, as src/analysis/text/letters.ts does."""
    return "".join(unicodedata.normalize("NFD", c)[0] if c < "\u0250" else c for c in word.lower())


def words_of(text):
    return re.findall(r"[a-z0-9]+", re.sub("['’]", "", fold(text)))


def wordnet_sentences(folder):
    """Each definition after the word that it defines, and each example."""
    definitions, examples = [], []
    for part in ("noun", "verb", "adj", "adv"):
        for line in (folder / f"data.{part}").read_text().splitlines():
            if line.startswith(" "):
                continue
            head, gloss = line.split(" | ", 1)
            word = re.sub(r"\(.*", "", head.split()[4]).replace("_", " ")
            definitions.append(" ".join([word, *re.split("[;\"]", gloss)[0].split()[:14]]))
            examples += re.findall('"([^"]{8,})"', gloss)
    return definitions, examples


def published_words(sentences):
    """Whole English words, commonest first: BERT's, GPT-2's, and those that the sentences repeat."""
    by_rank = lambda vocabulary: sorted(vocabulary, key=vocabulary.get)
    gpt2 = json.loads(Path(hf_hub_download("openai-community/gpt2", "vocab.json")).read_text())
    counts = Counter(word for sentence in sentences for word in words_of(sentence))
    candidates = by_rank(tokenizer(ENGLISH).get_vocab())
    candidates += [piece[1:].lower() for piece in by_rank(gpt2) if piece[0] == "Ġ" and len(piece) > 4]
    candidates += [word for word, count in counts.most_common() if count >= 3]
    return list(dict.fromkeys(word for word in candidates if re.fullmatch("[a-z]+", word)))


def foreign_words(english):
    """The multilingual model's commonest whole words that are not English, by their folded spelling."""
    pieces = json.loads(Path(hf_hub_download(MULTILINGUAL, "tokenizer.json")).read_text())["model"]["vocab"]
    known, words = set(english), {}
    for piece, _ in sorted(pieces, key=lambda entry: -entry[1]):
        word = piece.lstrip("▁")
        is_whole = len(word) <= 4 if UNSPACED.match(word) else piece[0] == "▁" and len(word) > 1
        is_covered = all(c < "\u0530" or "\u0600" <= c < "\u0700" or c >= "\u3040" for c in word)
        if is_whole and is_covered and word.isalpha() and fold(word) not in known:
            words.setdefault(fold(word), word)
    return dict(list(words.items())[:FOREIGN_WORDS])
