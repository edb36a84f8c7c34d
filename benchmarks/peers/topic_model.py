# /// script
# requires-python = ">=3.11"
# dependencies = ["bertopic==0.17.4"]
# ///
"""Find new topics with BERTopic in its own environment: fit a model on each batch, and merge it into the earlier ones.

Reads a JSON job, and writes as JSON each new topic's words and the row at which its batch ended.
"""

import json
import sys
import time
from pathlib import Path

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import CountVectorizer
from umap import UMAP

job = json.loads(Path(sys.argv[1]).read_text("utf-8"))
texts, size = job["texts"], job["batch"]
encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


def fitted(batch: list[str]) -> BERTopic:
    """BERTopic's defaults, but seeded, without stop words, and with topics as small as textdrift's may be."""
    reduction = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    words = CountVectorizer(stop_words="english")
    return BERTopic(embedding_model=encoder, umap_model=reduction, vectorizer_model=words, min_topic_size=5).fit(batch)


merged, new_topics = fitted(texts[: job["reference"]]), []
started = time.process_time()
for end in range(job["reference"] + size, len(texts) + 1, size):
    known = set(merged.get_topics())
    merged = BERTopic.merge_models([merged, fitted(texts[end - size : end])], embedding_model=encoder)
    for topic, words in merged.get_topics().items():
        if topic not in known:
            new_topics.append({"seen": end, "words": [word for word, _ in words]})
Path(sys.argv[2]).write_text(json.dumps({"topics": new_topics, "cpu": time.process_time() - started}))
