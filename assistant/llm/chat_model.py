"""Makes the LangChain chat model for an endpoint."""

from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from assistant.config import Settings
from assistant.llm.providers import Endpoint
from assistant.llm.requests import connecting, connection_options

REASONING_FIELDS = ("reasoning_content", "reasoning")


class CompatibleChat(ChatOpenAI):
    """`ChatOpenAI` that keeps a model's reasoning, and sends it back in the field that it came in."""

    fills_reasoning: bool = False

    def adapt(self, refusal: str) -> bool:
        """Changes what a server's refusal complains of, if that can be done. True if anything changed."""
        if "reasoning_content" in refusal and not self.fills_reasoning:
            # DeepSeek and Kimi want some with every tool call, even one made without reasoning.
            self.fills_reasoning = True
        elif "reasoning_effort" in refusal and self.reasoning_effort is None:
            # OpenAI's newer models take tools in this protocol only with reasoning turned off.
            self.reasoning_effort = "none"
        elif "stream_options" in refusal and self.stream_usage:
            self.stream_usage = False
        else:
            return False
        return True

    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        result = super()._convert_chunk_to_generation_chunk(chunk, default_chunk_class, base_generation_info)
        if result and chunk.get("choices"):
            delta = chunk["choices"][0]["delta"]
            # Some servers send the same words in both fields.
            if field := next((name for name in REASONING_FIELDS if delta.get(name)), None):
                result.message.additional_kwargs[field] = delta[field]
        return result

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        for message, sent in zip(self._convert_input(input_).to_messages(), payload["messages"], strict=True):
            sent.update({k: v for k, v in message.additional_kwargs.items() if k in REASONING_FIELDS})
            if self.fills_reasoning and sent["role"] == "assistant":
                sent.setdefault("reasoning_content", " ")
        return payload


def chat_model(settings: Settings, endpoint: Endpoint) -> BaseChatModel:
    # Reasoning models refuse any temperature but their own.
    options: dict[str, Any] = {} if settings.temperature is None else {"temperature": settings.temperature}
    with connecting(endpoint):
        if endpoint.base_url:
            options |= connection_options(endpoint, settings.timeout)
            return CompatibleChat(stream_usage=True, use_responses_api=False, output_version="v0", **options)

        from langchain.chat_models import init_chat_model

        if endpoint.key:
            options["api_key"] = endpoint.key.get_secret_value()
        model: BaseChatModel = init_chat_model(
            endpoint.model,
            model_provider=endpoint.provider,
            timeout=settings.timeout,
            max_retries=0,
            **options,
        )
        return model
