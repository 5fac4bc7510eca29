"""A Hugging Face encoder: texts to windows of tokens, and windows to one vector for each text."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from dissensus.core.errors import DataError
from dissensus.core.focus import Passage

LONGEST_WINDOW = 512  # attention's cost grows with the square of a window
TOKENS_AT_ONCE = 2048


class Window(NamedTuple):
    tokens: Tensor
    in_focus: Tensor


@dataclass(frozen=True)
class Encoded:
    windows: list[Window]

    @property
    def length(self) -> int:
        return sum(len(window.tokens) for window in self.windows)


class Encoder(nn.Module):
    def __init__(self, name: str | Path, layers: int | None = None) -> None:
        super().__init__()
        self.tokenizer, self.net = _fetch(str(name), layers)
        config = self.net.config
        self.width: int = config.hidden_size
        positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW)
        stated = self.tokenizer.model_max_length
        # RoBERTa and its kin keep two positions for padding.
        self.window: int = min(LONGEST_WINDOW, stated if stated <= positions else positions - 2)
        self.to(device())

    @property
    def layers(self) -> Sequence[nn.Module]:
        depth = self.net.config.num_hidden_layers
        stacks = (
            part for part in self.net.modules() if isinstance(part, nn.ModuleList) and len(part) == depth
        )
        return list(next(stacks, ()))

    def freeze(self, layers: int) -> None:
        """Stop the word embeddings and the lowest layers from learning."""
        self.net.get_input_embeddings().requires_grad_(False)
        if layers:  # with nothing to learn below them, the backward pass ends above these layers
            for part in (getattr(self.net, "embeddings", nn.Identity()), *self.layers[:layers]):
                part.requires_grad_(False)

    def encode(self, passages: Sequence[Passage]) -> list[Encoded]:
        """Each passage as windows that overlap by an eighth, so that none of it is cut off."""
        encoded = []
        for passage in passages:
            text, start, end = _joined(passage, self.tokenizer.sep_token or "\n")
            parts = self.tokenizer(
                text,
                truncation=True,
                max_length=self.window,
                stride=self.window // 8,
                return_overflowing_tokens=True,
                return_offsets_mapping=True,
            )
            windows = [
                Window(
                    torch.tensor(ids or [0]),
                    torch.tensor([a < end and b > start for a, b in places] or [False]),
                )
                for ids, places in zip(parts["input_ids"], parts["offset_mapping"], strict=True)
            ]
            encoded.append(Encoded(windows))
        return encoded

    def forward(self, texts: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
        """For each text, the mean vector of all its tokens, and that of its focus (zero where it has none)."""
        owned = [(owner, window) for owner, text in enumerate(texts) for window in text.windows]
        owned.sort(key=lambda pair: -len(pair[1].tokens))
        # Recomputing in the backward pass keeps memory flat however long the texts are.
        thrifty = torch.is_grad_enabled() and sum(text.length for text in texts) > 2 * TOKENS_AT_ONCE
        sums = torch.zeros(len(texts), 2, self.width + 1, device=self.net.device)
        for group in _groups(owned):
            owners, windows = zip(*group, strict=True)
            part = checkpoint(self._sums, windows, use_reentrant=False) if thrifty else self._sums(windows)
            sums = sums.index_add(0, torch.tensor(owners, device=sums.device), part)
        means = sums[..., :-1] / sums[..., -1:].clamp(min=1)
        return means[:, 0], means[:, 1]

    def _sums(self, windows: Sequence[Window]) -> Tensor:
        """Sums of vectors over each window and over its focus, each followed by its number of tokens."""
        place = self.net.device
        padding = self.tokenizer.pad_token_id or 0
        tokens = pad_sequence([w.tokens for w in windows], batch_first=True, padding_value=padding).to(place)
        masks = [torch.stack([torch.ones_like(w.in_focus), w.in_focus], dim=1) for w in windows]
        mask = pad_sequence(masks, batch_first=True).to(place).transpose(1, 2).float()
        with _half_precision(place):
            states = self.net(input_ids=tokens, attention_mask=mask[:, 0].long()).last_hidden_state
        return torch.cat([mask @ states.float(), mask.sum(2, keepdim=True)], dim=2)

    def save(self, folder: Path) -> None:
        self.net.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def _joined(passage: Passage, separator: str) -> tuple[str, int, int]:
    """The fields as one text with the focus between asterisks, and where the focus then stands."""
    texts, start, end = list(passage.texts), 0, 0
    if passage.focus:
        field, start, end = passage.focus
        text = texts[field]
        texts[field] = f"{text[:start]}* {text[start:end]} *{text[end:]}"
        shift = sum(len(before) + len(separator) for before in texts[:field]) + 2
        start, end = start + shift, end + shift
    return separator.join(texts), start, end


def _groups(owned: list[tuple[int, Window]]) -> Iterator[list[tuple[int, Window]]]:
    """Runs of windows, longest first, that fit in memory together and waste little on padding."""
    group: list[tuple[int, Window]] = []
    for pair in owned:
        longest = len(group[0][1].tokens) if group else 0
        if (len(group) + 1) * longest > TOKENS_AT_ONCE or longest - len(pair[1].tokens) > 32:
            yield group
            group = []
        group.append(pair)
    yield group


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _half_precision(place: torch.device) -> contextlib.AbstractContextManager[Any]:
    """bf16 where the hardware multiplies in it. Emulated, it is slower than fp32."""
    if place.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has = torch.cpu.get_capabilities()
        native = place.type == "cpu" and bool(has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.autocast(place.type, torch.bfloat16) if native else contextlib.nullcontext()


def _fetch(name: str, layers: int | None) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise DataError(f'"{name}" is an encoder with a decoder. Name an encoder alone, such as a BERT.')
        if layers and layers < config.num_hidden_layers:
            config.num_hidden_layers = layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        for setting in ("attention_probs_dropout_prob", "attention_dropout"):
            if hasattr(config, setting):  # dropout there rules out the fused attention kernel
                setattr(config, setting, 0.0)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        net = transformers.AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise DataError(
            f'The encoder "{name}" could not be loaded: {str(error).splitlines()[0]}\n'
            "Give a name on the Hugging Face hub, which needs a connection once, or a folder with safetensors weights."
        ) from None
    if len(tokenizer) <= len(
        tokenizer.all_special_tokens
    ):  # an empty one is made up where its files are missing
        raise DataError(
            f'The encoder "{name}" has no tokenizer files. Save its tokenizer in the same folder.'
        )
    return tokenizer, net
