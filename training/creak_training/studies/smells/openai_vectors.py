"""Vectors from the OpenAI API. This uploads code, so it is never a default."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from creak.api import CreakError
from creak_training.util.disk_cache import Array, Arrays, DiskCache

if TYPE_CHECKING:
    from openai import OpenAI

MODELS = ("text-embedding-3-small", "text-embedding-3-large")
MAX_RETRIES = 5  # the client honors Retry-After


def fetch_vectors(model: str, snippets: Sequence[str], cache: DiskCache) -> tuple[Array, int]:
    """Return one vector per snippet, and the number truncated to the input limit."""
    try:
        import openai
    except ImportError as error:
        raise CreakError(f"{model} needs the [openai] extra: pip install '.[openai]'") from error
    try:
        client = openai.OpenAI(max_retries=MAX_RETRIES, timeout=60)
    except openai.OpenAIError as error:
        raise CreakError(f"{model} requires an API key: set OPENAI_API_KEY") from error
    base_url = str(client.base_url)
    request_vector = partial(_request_vector, client, model)
    try:
        with client:
            responses = [
                cache.get_or_compute((base_url, model, code), partial(request_vector, code))
                for code in snippets
            ]
    except openai.AuthenticationError as error:
        # The API's error message contains part of the key.
        raise CreakError(f"{client.base_url.host} rejected the key in OPENAI_API_KEY") from error
    except openai.OpenAIError as error:
        cause = " ".join(str(error).split())[:300]
        raise CreakError(
            f"{model} at {client.base_url.host} failed; completed snippets are cached: {cause}"
        ) from error
    vectors = np.stack([response["vector"] for response in responses])
    return vectors, sum(bool(response["shortened"]) for response in responses)


def _request_vector(client: "OpenAI", model: str, code: str) -> Arrays:
    import openai

    prefix = code
    while True:
        try:
            response = client.embeddings.create(model=model, input=prefix)
        except openai.BadRequestError as error:
            # The token count is unknown locally. Keep the prefix, as the local encoders do.
            if "maximum" not in error.message or "token" not in error.message or len(prefix) < 100:
                raise
            prefix = prefix[: len(prefix) * 9 // 10]
        except (ValueError, AttributeError) as error:
            raise openai.OpenAIError("the response contains no embedding") from error
        else:
            vector = np.array(response.data[0].embedding, dtype=np.float32)
            return {"vector": vector, "shortened": np.array(prefix != code)}
