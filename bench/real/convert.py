"""Downloads a model from Hugging Face, and writes it as a GGUF file for llama.cpp: convert.py MODEL FILE

llama.cpp's own converter is not in its conda-forge package, and needs PyTorch. This one knows only the two families
that the benchmark uses: SmolLM2, and Granite 4 without Mamba layers.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # Importing it teaches numpy bfloat16.
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

model, target = sys.argv[1:]
folder = Path(hf_hub_download(model, "config.json")).parent
config = json.loads((folder / "config.json").read_text())
granite = config["model_type"].startswith("granite")
for file in ["tokenizer.json", "tokenizer_config.json", "model.safetensors", *(["chat_template.jinja"] if granite else [])]:
    hf_hub_download(model, file)
architecture = gguf.MODEL_ARCH.GRANITE if granite else gguf.MODEL_ARCH.LLAMA
heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]

writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
writer.add_name(model)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(key_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
if granite:
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])

tokenizer = json.loads((folder / "tokenizer.json").read_text())
added = {token["id"]: token for token in tokenizer["added_tokens"]}
texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
texts.update({number: token["content"] for number, token in added.items()})


def token_type(number):
    if number not in added:
        return gguf.TokenType.NORMAL
    return gguf.TokenType.CONTROL if added[number]["special"] else gguf.TokenType.USER_DEFINED


writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("dbrx" if granite else "smollm")
writer.add_token_list([texts[number] for number in range(config["vocab_size"])])
writer.add_token_types([token_type(number) for number in range(config["vocab_size"])])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave(weights, count):
    """llama.cpp rotates neighbouring rows of a head, where Hugging Face rotates its two halves."""
    return weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


tensors = load_file(folder / "model.safetensors")
for name in [name for name in tensors if "shared_mlp" in name]:
    weights, layer = tensors.pop(name), name.split(".shared_mlp")[0]
    if "input_linear" in name:
        tensors[f"{layer}.mlp.gate_proj.weight"], tensors[f"{layer}.mlp.up_proj.weight"] = np.split(weights, 2)
    else:
        tensors[f"{layer}.mlp.down_proj.weight"] = weights

names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
for name, weights in tensors.items():
    if "q_proj" in name or "k_proj" in name:
        weights = interleave(weights, heads if "q_proj" in name else key_heads)
    precision = np.float32 if weights.ndim == 1 else np.float16
    writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(precision))

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
