"""Construct a GGUF model that plays scripted turns through llama.cpp's server, or Ollama.

    python3 construct.py [--context TOKENS] [--word TEXT] FILE TURN...

A turn of the form `Name {json}` calls a tool, and any other is a text answer. The
last turn repeats. A call must fit an offered tool, with its keys in the schema's order.

Nothing is trained. Attention and feed-forward weights are zero, so each token has one
fixed successor. The chat template ends the prompt with a marker for the number of
answers so far, and that marker's successors spell the turn. A prompt takes about one
token a byte, but only one for each --word, which makes a long prompt quick to read.
"""

import argparse
import json
import re
import struct
import sys

ALIGN = 32  # GGUF's default tensor alignment, in bytes
HEAD = 32  # size of an attention head, and of the feed-forward layer
PIECE = 12  # characters a scripted token, so that a streamed turn has several deltas
SPACE = "\u2581"  # the tokenizer's spelling of a space
NORMAL, UNKNOWN, CONTROL, WORD, BYTE = 1, 2, 3, 4, 6  # GGUF token types
EOS = 2  # the llama tokenizer's default ids are 0 unknown, 1 start and 2 end

TEMPLATE = r"""
{%- if tools %}{{ '<|im_start|>system\n' + (tools | tojson) + '<|im_end|>\n' }}{% endif %}
{%- set ns = namespace(turn=0) %}
{%- for m in messages %}
  {{- '<|im_start|>' + m.role + '\n' }}
  {%- if m.role == 'assistant' and ns.turn < LAST %}{% set ns.turn = ns.turn + 1 %}{% endif %}
  {%- if m.content %}{{ m.content }}{% endif %}
  {%- for c in m.tool_calls or [] %}
    {{- '<tool_call>\n{"name": "' + c.function.name + '", "arguments": ' }}
    {{- (c.function.arguments | tojson) + '}\n</tool_call>' }}
  {%- endfor %}
  {{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n<|turn_' ~ ns.turn ~ '|>' }}{% endif %}
"""

Value = int | float | bool | str | list[int] | list[float] | list[str]
Tensor = tuple[list[int], dict[int, float]]  # shape (fastest axis first), non-zero cells


def render(turn: str) -> str:
    """Return the text that the model emits for one scripted turn."""
    call = re.fullmatch(r"([\w.-]+) (\{.*\})", turn, re.DOTALL)
    if not call:
        return turn
    try:
        arguments = json.loads(call[2])
    except ValueError as error:
        sys.exit(f"bad JSON in turn {turn!r}: {error}")
    body = json.dumps({"name": call[1], "arguments": arguments}, ensure_ascii=False)
    return f"<tool_call>\n{body}\n</tool_call>"


def split(text: str, taken: list[str]) -> list[str]:
    """Cut text into distinct new tokens: a token can have only one successor."""
    text = text.replace(" ", SPACE)
    for size in range(PIECE, PIECE + len(text) + 1):
        pieces = [text[i : i + size] for i in range(0, len(text), size)]
        if len(set(pieces) - set(taken)) == len(pieces):
            return pieces
    sys.exit(f"turn {text!r} is already a token of the model; reword it")


def encode(value: Value) -> tuple[int, bytes]:
    """Return a metadata value's GGUF type and bytes."""
    if isinstance(value, list):
        items = [encode(item) for item in value]
        return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(b for _, b in items)
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    kind, layout = {bool: (7, "<?"), int: (4, "<I"), float: (6, "<f")}[type(value)]
    return kind, struct.pack(layout, value)


def gguf(metadata: dict[str, Value], tensors: dict[str, Tensor]) -> bytes:
    """Return a version 3 GGUF file with float32 tensors."""
    head, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)), bytearray()
    for key, value in metadata.items():
        kind, raw = encode(value)
        head += encode(key)[1] + struct.pack("<I", kind) + raw
    for name, (shape, cells) in tensors.items():
        start = len(data)  # stays aligned: every row is a multiple of HEAD floats
        head += encode(name)[1] + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, start)
        data += bytes(4 * shape[0] * (shape[1] if shape[1:] else 1))
        for index, weight in cells.items():
            struct.pack_into("<f", data, start + 4 * index, weight)
    return head + bytes(-len(head) % ALIGN) + data


def build(turns: list[str], context: int, words: list[str]) -> bytes:
    """Return the model that plays the given turns."""
    markers = [f"<|turn_{k}|>" for k in range(len(turns))]
    tokens = ["<unk>", "<|im_start|>", "<|im_end|>", *markers]
    types = [UNKNOWN] + [CONTROL] * (len(tokens) - 1) + [BYTE] * 256 + [WORD] * len(words)
    tokens += [f"<0x{byte:02X}>" for byte in range(256)] + words + [SPACE]
    follows: dict[int, int] = {}  # token -> next token; any other is followed by EOS
    chains: dict[str, list[int]] = {}
    for marker, text in zip(markers, map(render, turns)):
        if text not in chains:
            pieces = split(text, tokens)
            chains[text] = list(range(len(tokens), len(tokens) + len(pieces)))
            tokens += pieces
        follows.update(zip([tokens.index(marker), *chains[text]], chains[text]))
    types += [NORMAL] * (len(tokens) - len(types))

    # A token's embedding is one-hot on the axis of its successor, and the output
    # matrix turns that axis into a logit far too large for sampling to overturn.
    axis = {token: i for i, token in enumerate(sorted({EOS, *follows.values()}))}
    width, size = -(-len(axis) // HEAD) * HEAD, len(tokens)
    embed = {t * width + axis[follows.get(t, EOS)]: 1.0 for t in range(size)}
    norm: Tensor = ([width], dict.fromkeys(range(width), 1.0))
    tensors: dict[str, Tensor] = {
        "token_embd": ([width, size], embed),
        "output": ([width, size], {t * width + i: 20.0 for t, i in axis.items()}),
        **{name: norm for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")},
        **{f"blk.0.attn_{n}": ([width, HEAD], {}) for n in "qkv"},
        **{f"blk.0.ffn_{n}": ([width, HEAD], {}) for n in ("gate", "up")},
        **{f"blk.0.{n}": ([HEAD, width], {}) for n in ("attn_output", "ffn_down")},
    }
    metadata: dict[str, Value] = {
        "general.architecture": "llama",
        "llama.block_count": 1,
        "llama.context_length": context,
        "llama.embedding_length": width,
        "llama.feed_forward_length": HEAD,
        "llama.attention.head_count": 1,
        "llama.attention.key_length": HEAD,
        "llama.attention.value_length": HEAD,
        "llama.attention.layer_norm_rms_epsilon": 1e-6,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": types,
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.ggml.add_space_prefix": False,
        "tokenizer.chat_template": TEMPLATE.replace("LAST", str(len(turns) - 1)),
    }
    return gguf(metadata, {f"{name}.weight": tensor for name, tensor in tensors.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--context", type=int, default=1 << 20)
    parser.add_argument("--word", action="append", default=[])
    parser.add_argument("file")
    parser.add_argument("turns", nargs="+")
    args = parser.parse_intermixed_args()
    model = build(args.turns, args.context, args.word)
    with open(args.file, "wb") as out:
        out.write(model)
