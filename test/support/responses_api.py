"""The Responses API's shapes, as a mock server needs them. It is as strict as the real one."""

_FIELDS = {"model", "input", "tools", "tool_choice", "parallel_tool_calls", "store", "temperature"}
_FIELDS |= {"max_output_tokens", "reasoning", "text", "top_p"}


def as_chat_body(body):
    assert set(body) <= _FIELDS, set(body) - _FIELDS
    tools = [{"type": "function", "function": tool} for tool in body["tools"]]
    assert all({"name", "parameters", "strict"} <= set(tool) for tool in body["tools"])
    messages = [message | {"content": _content(message["content"])} for message in body["input"]]
    return body | {"messages": messages, "tools": tools}


def _content(content):
    return content if isinstance(content, str) else list(map(_part, content))


def _part(part):
    if part["type"] == "input_image":
        assert isinstance(part["image_url"], str)
        return {"type": "image_url", "image_url": {"url": part["image_url"]}}
    assert part["type"] == "input_text"
    return {"type": "text", "text": part["text"]}


def as_response(message, prompt_tokens, reply_tokens):
    output = [{"type": "reasoning", "summary": []}]
    if text := message.get("content"):
        output.append({"type": "message", "content": [{"type": "output_text", "text": text}]})
    for call in message.get("tool_calls") or ():
        output.append({"type": "function_call", "call_id": "call_0", **call["function"]})
    usage = {"input_tokens": prompt_tokens, "output_tokens": reply_tokens}
    return {
        "object": "response",
        "status": "completed",
        "error": None,
        "output": output,
        "usage": usage,
    }
