"""Downloads a model of the Llama architecture, and writes it in llama.cpp's format.

llama.cpp's own converter needs PyTorch, which is ten times the size of the model that `tests/live` serves.
"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def read_tensors(path):
    """Each tensor of a safetensors file of bfloat16, as float32."""
    data = path.read_bytes()
    (header_size,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + header_size])
    header.pop("__metadata__", None)
    for name, entry in header.items():
        assert entry["dtype"] == "BF16", entry
        start, end = (8 + header_size + offset for offset in entry["data_offsets"])
        # A bfloat16 is the upper half of a float32.
        bits = np.frombuffer(data[start:end], dtype="<u2").astype(np.uint32) << 16
        yield name, bits.view(np.float32).reshape(entry["shape"])


def interleaved(rows, head_size):
    """Rotary embedding pairs row i of a head with row i + half in Transformers, and with its neighbour in llama.cpp."""
    within_head = np.arange(head_size).reshape(2, -1).T.flatten()
    head_starts = np.arange(0, len(rows), head_size)
    return rows[np.add.outer(head_starts, within_head).flatten()]


def write_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    control = {token["id"] for token in tokenizer["added_tokens"]}
    ids = range(len(by_id))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in ids])
    writer.add_token_types([gguf.TokenType.CONTROL if number in control else gguf.TokenType.NORMAL for number in ids])
    # This adds the merges, the special tokens and the chat template.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def main(model, target):
    folder = Path(snapshot_download(model, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    head_size = config["hidden_size"] // config["num_attention_heads"]

    writer = gguf.GGUFWriter(target, "llama")
    for setting, add in {
        "num_hidden_layers": writer.add_block_count,
        "max_position_embeddings": writer.add_context_length,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        add(config[setting])
    write_vocabulary(writer, folder)

    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in read_tensors(folder / "model.safetensors"):
        own_name = names.get_name(name.removesuffix(".weight")) + ".weight"
        is_rotated = name.endswith(("q_proj.weight", "k_proj.weight"))
        rows = interleaved(values, head_size) if is_rotated else values
        if rows.ndim == 2:
            writer.add_tensor(own_name, gguf.quantize(rows, EIGHT_BITS), raw_dtype=EIGHT_BITS)
        else:
            writer.add_tensor(own_name, rows)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
