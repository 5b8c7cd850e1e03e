"""Records what sentence-transformers makes of some texts, for the Go tests to match.

Usage: python record.py > python.json. It needs PyTorch, which is why the tests do not run it.
With the argument "time" it prints the milliseconds that a query takes instead, as BenchmarkQuery does.
"""

import json
import sys
import time

import sentence_transformers

QUERY = "How do we authenticate users of the mobile app?"
TEXTS = [
    QUERY,
    "",
    "Crème brûlée, STRASSE and Straße; naïve İstanbul's co-op!",
    "func (r *Router) ServeHTTP(w http.ResponseWriter) {\n\treturn a[i] <= 0x1F // $5 ~ ^_^\n}",
    "東京で会議 Привет, мир 안녕하세요 مرحبا بالعالم",
    "A party 🎉 with\u00a0odd\u200bspaces, ﬁ ligatures and " + "x" * 120,
    "The quick brown fox jumps over the lazy dog near the riverbank. " * 40,
]
EMBEDDERS = ["all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"]


def embedder(name: str) -> sentence_transformers.SentenceTransformer:
    return sentence_transformers.SentenceTransformer("sentence-transformers/" + name, device="cpu")


def record() -> None:
    vectors = {
        name: [[round(x, 5) for x in vector] for vector in embedder(name).encode(TEXTS, normalize_embeddings=True).tolist()]
        for name in EMBEDDERS
    }
    reranker = sentence_transformers.CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", max_length=128, device="cpu")
    scores = reranker.predict([(QUERY, text) for text in TEXTS]).tolist()
    recording = {"version": sentence_transformers.__version__, "texts": TEXTS, "vectors": vectors, "scores": scores}
    print(json.dumps(recording, separators=(",", ":")))


def measure() -> None:
    model = embedder(EMBEDDERS[0])
    model.encode(QUERY)
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in range(100):
        model.encode(QUERY)
    print(f"{(time.perf_counter() - wall) * 10:.1f} ms, {(time.process_time() - cpu) * 10:.1f} ms of CPU")


if sys.argv[1:] == ["time"]:
    measure()
else:
    record()
