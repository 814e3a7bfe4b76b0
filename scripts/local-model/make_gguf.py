"""Usage: make_gguf.py REPOSITORY OUTPUT. Downloads a SmolLM2 model from Hugging Face and writes it for llama.cpp."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Importing it teaches NumPy bfloat16, in which the weights are stored.
import numpy
from huggingface_hub import snapshot_download
from safetensors import safe_open

WEIGHTS = "model.safetensors"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", WEIGHTS]


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    setters = {
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }
    for key, setter in setters.items():
        setter(config[key])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL

    # llama.cpp's names for byte-level BPE, and for the way this family splits text before it.
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    # The merges, the chat template and the ids of the special tokens.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def paired_rows(row_count: int, head_size: int) -> list[int]:
    """Transformers rotates a head's first half against its second. llama.cpp wants each such pair side by side."""
    half = head_size // 2
    return [
        head + offset + side for head in range(0, row_count, head_size) for offset in range(half) for side in (0, half)
    ]


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    renaming = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    with safe_open(folder / WEIGHTS, framework="numpy") as weights:
        for name in sorted(weights.keys()):
            tensor = weights.get_tensor(name).astype(numpy.float32)
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                tensor = tensor[paired_rows(len(tensor), head_size)]
            # The norms, which are the only vectors, must keep full precision.
            precision = numpy.float32 if tensor.ndim == 1 else numpy.float16
            writer.add_tensor(renaming.get_name(name, try_suffixes=[".weight"]), tensor.astype(precision))


def main(repository: str, output: Path) -> None:
    folder = Path(snapshot_download(repository, allow_patterns=FILES))
    config = read_json(folder / "config.json")
    # A conversion that is cut short must not pass for a model.
    unfinished = output.with_suffix(".unfinished")
    writer = gguf.GGUFWriter(unfinished, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.LLAMA])
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.replace(output)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
