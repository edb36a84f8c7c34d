# /// script
# requires-python = ">=3.11"
# dependencies = ["sentence-transformers==6.3.0", "torch==2.16.0"]
# ///
"""Time sentence-transformers in its own environment. Each line of input is a JSON list of texts to encode."""

import json
import sys
import time

started = time.perf_counter()

from sentence_transformers import SentenceTransformer  # noqa: E402

model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
print(json.dumps({"wall": time.perf_counter() - started, "cpu": time.process_time()}), flush=True)
model.encode(["warm up"] * 64)
for line in sys.stdin:
    texts = json.loads(line)
    wall, cpu = time.perf_counter(), time.process_time()
    model.encode(texts, batch_size=32)
    print(json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}), flush=True)
