# /// script
# requires-python = ">=3.11"
# dependencies = ["model2vec==0.13.0"]
# ///
"""Time model2vec in its own environment. Each line of input is a JSON list of texts to encode.

Its table is random, with the size and the tokenizer of textdrift's, since only the time matters.
"""

import json
import sys
import time

started = time.perf_counter()

import numpy as np  # noqa: E402
from model2vec import StaticModel  # noqa: E402
from tokenizers import Tokenizer  # noqa: E402

tokenizer = Tokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
tokenizer.no_padding()
table = np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), 192), np.float32)
model = StaticModel(table, tokenizer, normalize=True)
print(json.dumps({"wall": time.perf_counter() - started, "cpu": time.process_time()}), flush=True)
model.encode(["warm up"] * 64)
for line in sys.stdin:
    texts = json.loads(line)
    wall, cpu = time.perf_counter(), time.process_time()
    model.encode(texts)
    print(json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}), flush=True)
