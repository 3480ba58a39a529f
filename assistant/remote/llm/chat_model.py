"""Makes the LangChain chat model for an endpoint."""

from collections.abc import Iterator
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_openai import ChatOpenAI

from assistant.core.config import Settings
from assistant.remote.llm.pieces import REASONING_FIELDS, ReplyPiece, from_event, from_message
from assistant.remote.llm.providers import Endpoint
from assistant.remote.llm.reply import CALL_EXTRAS
from assistant.remote.llm.requests import connecting, connection_options

_SENT_BACK = (*REASONING_FIELDS, "reasoning_details")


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

    def pieces(self, messages: list[BaseMessage], tools: list[dict[str, Any]]) -> Iterator[ReplyPiece]:
        """Reads the events itself: `stream` drops reasoning, signatures and calls that have no index."""
        options: dict[str, Any] = {"tools": tools} if tools else {}
        if self.stream_usage:
            options["stream_options"] = {"include_usage": True}
        payload = self._get_request_payload(messages, stream=True, **options)
        for message, sent in zip(messages, payload["messages"], strict=True):
            kept = message.additional_kwargs
            sent.update({name: kept[name] for name in _SENT_BACK if name in kept})
            for call in sent.get("tool_calls") or ():
                if extra := kept.get(CALL_EXTRAS, {}).get(call["id"]):
                    call["extra_content"] = extra
            if self.fills_reasoning and sent["role"] == "assistant":
                sent.setdefault("reasoning_content", " ")
        with self.client.create(**payload) as events:
            for event in events:
                yield from_event(event.to_dict(warnings=False))


def pieces(
    model: BaseChatModel, messages: list[BaseMessage], tools: list[dict[str, Any]]
) -> Iterator[ReplyPiece]:
    if isinstance(model, CompatibleChat):
        return model.pieces(messages, tools)
    return map(from_message, (model.bind_tools(tools) if tools else model).stream(messages))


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
