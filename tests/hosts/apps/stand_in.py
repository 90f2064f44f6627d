"""The least reply that each provider's client accepts: a text or one tool call, whole or streamed."""

import json


def respond(url, request, number, text, call):
    """Gives the content type and the body."""
    shape = next(shape for end, shape in SHAPES.items() if end in url)
    whole, events = shape(request.get("model", "gemini"), number, text, call)
    if not request.get("stream") and "streamGenerateContent" not in url:
        return "application/json", json.dumps(whole)
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    lines = [f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True)]
    return "text/event-stream", "".join(lines) + ("data: [DONE]\n\n" if shape is chat else "")


def chat(model, number, text, call):
    message = {"role": "assistant", "content": text}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        message["tool_calls"] = [{"index": 0, "id": call["id"], "type": "function", "function": function}]
    head = {"id": f"chat_{number}", "created": 1, "model": model, "provider": "stand-in"}
    end = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    chunks = [{"index": 0, "delta": message}, end | {"delta": {}}]
    whole = head | {"object": "chat.completion", "choices": [end | {"message": message}]}
    return whole, [head | {"object": "chat.completion.chunk", "choices": [chunk]} for chunk in chunks]


def responses(model, number, text, call):
    item = {"id": f"item_{number}", "status": "completed"}
    if call:
        item |= {"type": "function_call", "call_id": call["id"], "name": call["name"]}
        begun, item = item | {"arguments": ""}, item | {"arguments": json.dumps(call["args"])}
        delta = {"type": "response.function_call_arguments.delta", "delta": item["arguments"]}
    else:
        item |= {"type": "message", "role": "assistant"}
        content = [{"type": "output_text", "text": text, "annotations": []}]
        begun, item = item | {"content": []}, item | {"content": content}
        delta = {"type": "response.output_text.delta", "content_index": 0, "delta": text, "logprobs": []}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    usage |= {
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    whole = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": model, "status": "completed"}
    whole |= {"output": [item], "usage": usage, "tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
    events = [
        {"type": "response.created", "response": whole | {"output": [], "status": "in_progress"}},
        {"type": "response.output_item.added", "output_index": 0, "item": begun},
        delta | {"output_index": 0, "item_id": item["id"]},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    return whole, [event | {"sequence_number": index} for index, event in enumerate(events)]


def messages(model, number, text, call):
    if call:
        begun = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}}
        block = begun | {"input": call["args"]}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["args"])}
    else:
        begun, block = {"type": "text", "text": ""}, {"type": "text", "text": text}
        delta = {"type": "text_delta", "text": text}
    usage, end = {"input_tokens": 1, "output_tokens": 1}, {"stop_reason": "tool_use" if call else "end_turn"}
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    return head | end | {"content": [block]}, [
        {"type": "message_start", "message": head | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": begun},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": usage},
        {"type": "message_stop"},
    ]


def gemini(model, _number, text, call):
    candidate = {"content": {"role": "model", "parts": [{"functionCall": call} if call else {"text": text}]}}
    whole = {"candidates": [candidate | {"finishReason": "STOP"}], "modelVersion": model}
    return whole, [whole]


SHAPES = {"/chat/completions": chat, "/responses": responses, "/messages": messages, "enerateContent": gemini}
