"""Downloads a model from Hugging Face and makes a file of it for llama-server.

Usage: pull.py REPOSITORY QUANTISATION OUTPUT.gguf

llama.cpp's own converter knows every architecture, but needs PyTorch. This one knows SmolLM2 and SmolLM3 alone.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 in which the weights are stored)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

# By model_type: llama.cpp's names for the architecture, and for the way in which text is split before it is tokenised.
FAMILIES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, source: Path, splitter: str) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    kinds = dict.fromkeys(vocabulary, gguf.TokenType.NORMAL)
    for token in tokenizer["added_tokens"]:
        vocabulary[token["content"]] = token["id"]
        kinds[token["content"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[token] for token in tokens])
    writer.add_add_bos_token(False)
    special = gguf.SpecialVocab(source, load_merges=True)
    special.chat_template = Path(__file__).with_name("calls.jinja").read_text(encoding="utf-8") + special.chat_template
    special.add_to_gguf(writer)


def interleave(weights: np.ndarray, heads: int) -> np.ndarray:
    """Hugging Face rotates the two halves of a head against each other, and llama.cpp neighbouring rows."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, -1, columns).swapaxes(1, 2).reshape(rows, columns)


def add_weights(writer: gguf.GGUFWriter, shard: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(shard, framework="numpy") as tensors:
        for name in tensors.keys():
            weights = tensors.get_tensor(name)
            if name.endswith("q_proj.weight"):
                weights = interleave(weights, config["num_attention_heads"])
            if name.endswith("k_proj.weight"):
                weights = interleave(weights, config["num_key_value_heads"])
            new_name = names.get_name(name, try_suffixes=[".weight"])
            if weights.ndim == 1:
                writer.add_tensor(new_name, weights.astype(np.float32))
            else:
                writer.add_tensor(new_name, weights.view(np.uint8), raw_dtype=gguf.GGMLQuantizationType.BF16)


def main(repository: str, quantisation: str, output: Path) -> None:
    if not repository.startswith(("HuggingFaceTB/SmolLM2-", "HuggingFaceTB/SmolLM3-")):
        sys.exit(f"Only SmolLM2 and SmolLM3 can be converted here. For {repository}, give a GGUF file or an endpoint.")
    wanted = ["config.json", "tokenizer*.json", "chat_template.jinja", "model*.safetensors"]
    source = Path(snapshot_download(repository, allow_patterns=wanted))
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    architecture, splitter = FAMILIES[config["model_type"]]
    output.parent.mkdir(parents=True, exist_ok=True)
    # The output gets its name only once it is whole.
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        full, small = Path(scratch, "full.gguf"), Path(scratch, "small.gguf")
        writer = gguf.GGUFWriter(full, gguf.MODEL_ARCH_NAMES[architecture])
        add_shape(writer, config)
        add_tokenizer(writer, source, splitter)
        for shard in sorted(source.glob("model*.safetensors")):
            add_weights(writer, shard, config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        quantize = Path(sys.executable).with_name("llama-quantize")
        done = subprocess.run([quantize, full, small, quantisation], capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            sys.exit(done.stderr)
        small.rename(output)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
